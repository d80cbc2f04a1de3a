"""From counts to impurities and gains."""

"""Measure fastpurity beside its peers, and print the ratios. Other options go to pytest-benchmark."""

import argparse

from . import cluster, growth, races, report, startup, threads

OWN_METHODS = {"growth": growth, "startup": startup, "threads": threads, "cluster": cluster}


def main():
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument("suite", nargs="?", default="targets", choices=[*races.SECONDS_EACH, *OWN_METHODS])
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("-k", metavar="EXPRESSION", help="time only the workloads that match")
    choice.add_argument("--publish", action="store_true", help="rewrite the suite's section of docs/performance.md")
    choice.add_argument("--quick", action="store_true", help="only check, on small input, that all peers agree with us")
    arguments, pytest_options = parser.parse_known_args()
    suite = arguments.suite

    if arguments.quick:
        parser.exit(races.check_agreement(pytest_options))
    if suite in OWN_METHODS:
        if arguments.k or pytest_options:
            parser.error(f"{suite} runs whole, without pytest-benchmark")
        text = OWN_METHODS[suite].measure()
    elif suite == "sweep":
        print(report.cells(rows := races.measure(suite, arguments.k, pytest_options)), end="\n\n")
        text = report.sweep(rows)
    else:
        text = report.targets(rows := races.measure(suite, arguments.k, pytest_options))
    print(text)
    if arguments.publish:
        report.publish(suite, f"{text}\n\n{report.machine()}")
        if suite == "targets":
            report.draw(rows)


if __name__ == "__main__":
    main()

"""Measure fastpurity beside its peers, print the ratios and rewrite their section of docs/performance.md."""

import argparse

from . import cluster, growth, races, report, startup

SUITES = ("targets", "growth", "startup", "sweep", "cluster")


def main():
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument("suite", nargs="?", default="targets", choices=SUITES)
    parser.add_argument("-k", metavar="EXPRESSION", help="time only the workloads that match, and rewrite nothing")
    suite, keyword = (arguments := parser.parse_args()).suite, arguments.k

    if suite == "targets":
        text = report.targets(rows := races.measure(suite, keyword))
    elif suite == "sweep":
        print(report.cells(rows := races.measure(suite, keyword)), end="\n\n")
        text = report.sweep(rows)
    else:
        text = {"growth": growth, "startup": startup, "cluster": cluster}[suite].measure()
    print(text)
    if not keyword:
        report.publish(suite, f"{text}\n\n{report.machine()}")
        if suite == "targets":
            report.draw(rows)


if __name__ == "__main__":
    main()

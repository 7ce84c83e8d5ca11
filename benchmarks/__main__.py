"""`python -m benchmarks [PART...]` compares Wakeline with its peers; `python -m benchmarks robustness`
measures it on hard footage."""

import sys

if __name__ == "__main__":
    if sys.argv[1:2] == ["robustness"]:
        from benchmarks.robustness import command

        command.main(sys.argv[2:])
    else:
        from benchmarks import comparison

        comparison.main(sys.argv[1:])

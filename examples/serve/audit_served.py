"""Starts `serve.py`, audits the package over HTTP, and stops the server.

    python audit_served.py sms_filter test.csv --out served --train train.csv

The arguments after the package's name are those of `zhadv audit`, and so is the exit code.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

SERVE = Path(__file__).with_name("serve.py")
ZHADV = [sys.executable, "-c", "from zhadv.cli.main import main; main()"]
# As zhadv exits for bad input. Code 1 would say that a gate failed.
EXIT_NOT_STARTED = 2


def main():
    parser = argparse.ArgumentParser(description="Audit an exported package.", allow_abbrev=False)
    parser.add_argument("package", help="the --name that it was exported with")
    parser.add_argument("--python", default=sys.executable, help="the Python that has the package")
    given, audit_arguments = parser.parse_known_args()
    serve = [given.python, SERVE, given.package, "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()  # it is printed once the model has loaded
            if not address:
                return EXIT_NOT_STARTED
            audit = [*ZHADV, "audit", *audit_arguments, "--victim", address]
            # The texts must not go to a proxy, which could not reach this machine's loopback.
            return subprocess.run(audit, env=os.environ | {"no_proxy": "127.0.0.1"}).returncode
        finally:
            server.terminate()


if __name__ == "__main__":
    sys.exit(main())

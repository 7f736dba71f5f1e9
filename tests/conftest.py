import os

import pytest
from click.testing import CliRunner
from hypothesis import settings

from zhadv.cli.main import cli

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """A private home. ZHADV_TEST_HOME names one to keep, which saves rebuilding dictionaries."""
    folder = os.environ.get("ZHADV_TEST_HOME") or str(tmp_path_factory.mktemp("home"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ZHADV_HOME", folder)
        yield folder


@pytest.fixture(scope="session")
def run():
    """Run a command in this process and check its exit code."""

    def invoke(*arguments, code=0):
        result = CliRunner().invoke(cli, [str(a) for a in arguments], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke

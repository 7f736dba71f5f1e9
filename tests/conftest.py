import os

import pytest
from click.testing import CliRunner
from hypothesis import settings

from zhadv.cli.main import cli
from zhadv.data.dataset import open_dataset
from zhadv.data.example import EXAMPLE

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")
# The workers inherit this. With a thread for each core in each of them, they would slow each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """A private home. ZHADV_TEST_HOME names one to keep, which saves rebuilding dictionaries."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder = os.environ.get("ZHADV_TEST_HOME") or str(shared / "home")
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


@pytest.fixture(scope="session")
def example():
    """The bundled example as (text, label) pairs."""
    return [(row.text, row.label) for row in open_dataset(EXAMPLE).rows()]


@pytest.fixture(scope="session")
def linear_folder(example, tmp_path_factory):
    """A linear victim that has not seen the example's first 120 rows."""
    from zhadv.api.training import train
    from zhadv.core.train_settings import TrainSettings

    folder = tmp_path_factory.mktemp("victims") / "linear"
    train(example[120:], folder, TrainSettings("linear"))
    return folder

import pytest

from tests.launch.launched import Launched


@pytest.fixture
def data_dir(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def launch(tmp_path):
    launched = []

    def start(*arguments, **options):
        launched.append(Launched(tmp_path / f"run-{len(launched)}", *arguments, **options))
        return launched[-1]

    yield start
    for each in launched:
        each.process.terminate()
    for each in launched:
        try:
            each.process.wait(30)
        finally:
            each.kill_all()


@pytest.fixture
def serve(launch, data_dir):
    def start(*more, port=0, workers=0, **options):
        flags = ("--data-dir", data_dir, "--port", port, "--workers", workers)
        return launch("serve", *flags, *more, **options)

    return start

import pytest
from interpreter.machine import Machine
from support.harness import slow


@pytest.fixture(scope="module", params=["5", "7", pytest.param("baseline", marks=slow)])
def machine(request):
    started = Machine(request.param)
    yield started
    started.close()

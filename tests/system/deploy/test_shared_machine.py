"""A worker's defaults on a machine that has other users."""

import pytest

from support.programs import program


@pytest.fixture
def machine(new_machine):
    machine = new_machine("shared")
    machine.give(program("rtworker"), program("rtmaster"))
    machine.root("cp /home/ada/rt* /usr/local/bin; useradd --create-home bob; rm -rf /var/tmp/rtfarm-cache-*")
    return machine


def test_a_worker_works_for_another_users_master_only_when_told_to(machine):
    machine.run("rtmaster --insecure --address-file address >log 2>&1 &", user="bob")
    machine.wait_for("test -s address", user="bob")
    assert "--master" in machine.run("rtworker", status=1).stderr
    machine.run("rtworker --master 127.0.0.1:7400 >log 2>&1 &")
    machine.wait_for("grep joined log")


def test_a_default_cache_that_another_user_has_made_is_refused(machine):
    machine.run("mkdir -m 777 /var/tmp/rtfarm-cache-4321", user="bob")
    assert "belongs to another user" in machine.run("rtworker", status=1).stderr

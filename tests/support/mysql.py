"""A throwaway MySQL server."""

import itertools
import os
import subprocess

import pymysql

from tests.support.needs import ROOT, program
from tests.support.processes import Process, until


class MySql(Process):
    """It listens only on a socket in its own folder."""

    def __init__(self, folder):
        mysqld = [program("mysqld", ROOT / ".mysql/bin", "/usr/sbin"), "--no-defaults"]
        mysqld += [f"--datadir={folder}/data", "--user=root", "--skip-log-bin"]
        mysqld += ["--innodb-flush-method=nosync", "--innodb-redo-log-capacity=8M"]
        subprocess.run([*mysqld, "--initialize-insecure"], check=True, capture_output=True)
        self._socket, self._numbers = f"{folder}/socket", itertools.count()
        listening = [f"--socket={self._socket}", "--skip-networking", "--mysqlx=off"]
        super().__init__([*mysqld, *listening, "--performance-schema=off"], folder, os.environ)
        until(self._is_ready)

    def _is_ready(self):
        assert self.process.poll() is None, self.log
        return "ready for connections" in self.log

    def connect(self, **options):
        """To a new database."""
        connection = pymysql.connect(unix_socket=self._socket, user="root", **options)
        name = f"test_{next(self._numbers)}"
        connection.cursor().execute(f"CREATE DATABASE {name}")
        connection.select_db(name)
        return connection

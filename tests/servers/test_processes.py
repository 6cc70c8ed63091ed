import os
import sys
from pathlib import Path

import psutil

from benchmarks.servers import wait_for
from int2ba.processes import Children

SERVER = """
import subprocess
task = subprocess.Popen(["sleep", "60"], process_group=0)
print(task.pid, flush=True)
task.wait()
"""


def test_stopping_a_server_ends_a_task_in_a_group_of_its_own():
    children, log = Children(), Path("server.log").absolute()
    children.start([sys.executable, "-c", SERVER], os.environ, log)
    task = psutil.Process(int(wait_for(log.read_text)))
    children.stop()
    wait_for(lambda: not task.is_running() or task.status() == psutil.STATUS_ZOMBIE, 5)

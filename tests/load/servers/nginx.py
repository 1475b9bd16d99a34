"""nginx with one fixed reply for every request: about the most that HTTP allows on one core."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..processes import free_port, serving

CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{ worker_connections 1024; }}
http {{
    access_log off;
    server_tokens off;
    keepalive_requests 2147483647;
    keepalive_time 24h;
    client_body_temp_path nginx-temp;
    fastcgi_temp_path nginx-temp;
    proxy_temp_path nginx-temp;
    scgi_temp_path nginx-temp;
    uwsgi_temp_path nginx-temp;
    default_type application/json;
    server {{
        listen 127.0.0.1:{port};
        return 200 '{reply}';
    }}
}}
"""


@contextmanager
def start(scratch: Path, reply: str) -> Iterator[int]:
    """Yields its port."""
    port = free_port()
    (scratch / "nginx.conf").write_text(CONFIGURATION.format(port=port, reply=reply))
    with serving(["nginx", "-p", scratch, "-c", "nginx.conf", "-e", "stderr"], scratch) as server:
        server.await_condition((scratch / "nginx.pid").exists, "to listen")
        yield port

"""One turn of a lidar in the level of `make run`: 16,384 rays in one request.

It prints the point cloud, with x, y and z on each line. AABBD_TOKEN holds the token, if any.
"""

import argparse
import os
import sys
from http.client import HTTPException

import numpy as np

from packed import Client

SENSOR = [0.37, 3, 10.11]
RANGE = 50
BEARINGS, BEAMS = 512, 32


def scan(client: Client) -> None:
    bearing, tilt = np.meshgrid(
        np.linspace(0, 2 * np.pi, BEARINGS, endpoint=False), np.radians(np.linspace(-25, 15, BEAMS))
    )
    ways = [np.cos(tilt) * np.cos(bearing), np.sin(tilt), np.cos(tilt) * np.sin(bearing)]
    rays = RANGE * np.stack(ways, axis=-1).reshape(-1, 3)

    op = {"from": SENSOR, "each": {"by": rays}, "mask": 1, "fields": ["point", "distance"]}
    reply = client.call("demo", "segment", op)
    np.savetxt(sys.stdout, reply["columns"]["point"], fmt="%.6f")

    # The columns hold only the hits, and `counts` says which rays have one.
    ranges = np.full(len(rays), np.inf)
    ranges[reply["counts"] > 0] = reply["columns"]["distance"]
    beam, step = divmod(ranges.argmin(), BEARINGS)
    print(f"nearest: {ranges.min():.3f} m, by beam {beam} at step {step}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default=os.environ.get("AABBD_URL", "http://127.0.0.1:7411"))
    url = parser.parse_args().url
    try:
        scan(Client(url, os.environ.get("AABBD_TOKEN")))
    except (OSError, HTTPException) as error:
        sys.exit(f"{url}: {error}")


if __name__ == "__main__":
    main()

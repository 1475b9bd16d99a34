"""The questions as a user of NumPy puts them to aabbd, with the client of the examples."""

import numpy as np

from packed import Client

from .scene import Arrays


def first_hits(client: Client, question: Arrays) -> Arrays:
    rays = question["rays"]
    op = {"each": {"from": rays[:, :3], "by": rays[:, 3:]}, "fields": ["id_number", "t"]}
    reply = client.call("world", "segment", op)
    hit = np.flatnonzero(reply["counts"])
    ids, ts = np.full(len(rays), -1), np.full(len(rays), np.inf)
    ids[hit], ts[hit] = reply["columns"]["id_number"], reply["columns"]["t"]
    return {"id": ids, "t": ts}


def nearest(client: Client, question: Arrays) -> Arrays:
    op = {"each": {"point": question["points"]}, "fields": ["id_number", "distance"]}
    columns = client.call("world", "nearest", op)["columns"]
    return {"id": columns["id_number"].astype(np.int64), "distance": columns["distance"]}


def overlaps(client: Client, question: Arrays) -> Arrays:
    op = {"each": {"box": question["areas"]}, "fields": ["id_number"]}
    reply = client.call("world", "intersecting", op)
    return {"id": reply["columns"]["id_number"].astype(np.int64), "counts": reply["counts"]}

"""Plants differences in copies of the daemon, by changing a string in each, and looks for them."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from .comparable import gains_length, openapi_lines, without_new_charset, without_new_cors_names
from .reach import Reach
from .wire import Reply, Request

AABBD = Path(os.environ["AABBD"])


def compare_with_copy(old: bytes, new: bytes, arguments: str) -> tuple[int, str]:
    """The copy is the other binary. Returns the exit status and the output."""
    original = AABBD.read_bytes()
    assert old in original and len(old) == len(new)
    with tempfile.TemporaryDirectory(dir=AABBD.parent) as folder:
        copy = Path(folder) / "aabbd"
        copy.write_bytes(original.replace(old, new))
        copy.chmod(0o700)
        command = [sys.executable, "-B", "-m", __package__, os.environ["CLOCK_LIBRARY"]]
        command += [str(AABBD), str(copy), "--rounds", "2", *arguments.split()]
        done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


class SelfTest(unittest.TestCase):
    def check(self, old: bytes, new: bytes, arguments: str, status: int, text: str) -> None:
        found_status, output = compare_with_copy(old, new, arguments)
        self.assertIn(text, output)
        self.assertEqual(found_status, status, output)

    def test_a_member_of_a_reply_differs(self) -> None:
        for mode in ("", "--later-release"):
            self.check(b"surface_area", b"surface_aera", f"--only calculator {mode}", 1, "_aera")

    def test_a_header_differs(self) -> None:
        self.check(b"text/css", b"text/xss", "--only protocol", 1, "Content-Type: text/xss")

    def test_the_code_of_an_event_differs(self) -> None:
        self.check(b"no_such_set", b"no_such_sat", "--only expiry", 1, "no_such_sat")

    def test_a_detail_is_only_listed(self) -> None:
        self.check(b"an id has 1", b"an ID has 1", "--only items --details", 0, "an ID has 1")

    def test_only_a_later_release_may_accept_more_writes(self) -> None:
        change = b"scale_from_center", b"scale_from_centre"
        self.check(*change, "--only ops", 1, "400 Bad Request")
        self.check(*change, "--only ops --later-release", 0, "replies agree")

    def test_a_later_release_must_refuse_access_alike(self) -> None:
        arguments = "--only access --later-release"
        self.check(b"unauthorized", b"unauthorised", arguments, 1, "unauthorised")

    def test_a_later_release_may_allow_more_headers_but_no_fewer(self) -> None:
        earlier = ["Vary: Origin", "Access-Control-Allow-Headers: A, B"]
        more = ["Vary: Origin", "Access-Control-Allow-Headers: A, New, B"]
        fewer = ["Vary: Origin", "Access-Control-Allow-Headers: A, New"]
        self.assertEqual(without_new_cors_names(more, earlier), earlier)
        self.assertNotEqual(without_new_cors_names(fewer, earlier), earlier)

    def test_a_later_release_may_name_utf8_but_no_other_charset(self) -> None:
        earlier = ["Content-Type: a/b"]
        for later, agrees in (("a/b; charset=utf-8", True), ("a/b; charset=latin1", False)):
            self.assertEqual(
                without_new_charset([f"Content-Type: {later}"], earlier) == earlier, agrees
            )

    def test_only_a_body_with_no_framing_may_gain_a_length(self) -> None:
        until_close, counted, chunked = (
            Reply(("HTTP/1.1 200 OK", header))
            for header in ("Connection: close", "Content-Length: 2", "Transfer-Encoding: chunked")
        )
        self.assertTrue(gains_length(until_close, counted))
        self.assertFalse(gains_length(counted, until_close))
        self.assertFalse(gains_length(counted, counted))
        self.assertFalse(gains_length(chunked, counted))

    def test_openapi_is_compared_without_its_prose_and_order(self) -> None:
        def lines(**schema: object) -> list[str]:
            return sorted(openapi_lines({"schema": schema}))

        plain = lines(type="object", required=["a", "b"])
        self.assertEqual(plain, lines(required=["b", "a"], description="New.", type="object"))
        self.assertNotEqual(plain, lines(type="object", required=["a"]))
        self.assertNotEqual(lines(properties={}), lines(properties={"description": {}}))

    def test_what_never_succeeded_is_a_gap(self) -> None:
        reach = Reach()
        paths: dict[str, object] = {
            f"/v1/sets/{{set}}/{op}": {"post": {}} for op in ("get", "hull", "batch")
        }
        steps = b'{"Ops":[{"op":"get"},{"OP":"Hull"}]}'
        results = b'{"results":[{"error":{}},{}]}'
        reach.note(Request("POST", "/v1/sets/a/get"), Reply(("HTTP/1.1 200 OK",)))
        reach.note(Request("POST", "/v1/sets/a/hull"), Reply(("HTTP/1.1 400 Bad Request",)))
        reach.note(Request("POST", "/v1/sets/a/batch", steps), Reply(("HTTP/1.1 200 OK",), results))
        gaps = reach.gaps({"paths": paths})
        self.assertEqual(gaps, ["get in a batch", "POST /v1/sets/{set}/hull"])


unittest.main()

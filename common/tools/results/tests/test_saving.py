"""Checks the rule for writing files."""

import os
import stat
import sys
import unittest
from pathlib import Path

from results import BadFile
from saving import OutputFile, save

from tests.support import ToolTest


def write(*paths):
    save({OutputFile(path, "a note", "note:"): "note: new" for path in paths})


class Saving(ToolTest):
    def setUp(self):
        super().setUp()
        self.file, self.link = self.folder / "file", self.folder / "link"

    def test_only_an_empty_file_or_one_of_the_same_kind_is_replaced(self):
        for content in (b"", b"note: old", b"\xef\xbb\xbfnote: old"):
            self.file.write_bytes(content)
            write(self.file)
            self.assertEqual(self.file.read_text(), "note: new")
        for content in (b"int main();", b"my note: old", b"\xff\x00", b" " * 2000 + b"text"):
            self.file.write_bytes(content)
            self.assertRaisesRegex(BadFile, "it is not a note", write, self.file)
            self.assertEqual(self.file.read_bytes(), content)
        self.assertEqual(list(self.folder.iterdir()), [self.file])

    @unittest.skipUnless(os.name == "posix", "needs links and modes")
    def test_a_link_and_a_mode_are_kept(self):
        self.link.symlink_to("file")
        write(self.link)  # Its target does not exist yet.
        self.file.write_text("note: old")
        self.file.chmod(0o600)
        write(self.link)
        self.assertTrue(self.link.is_symlink())
        self.assertEqual(self.file.read_text(), "note: new")
        self.assertEqual(stat.S_IMODE(self.file.stat().st_mode), 0o600)
        self.assertRaisesRegex(BadFile, "two outputs", write, self.file, self.link)
        self.file.write_text("int main();")
        self.assertRaisesRegex(BadFile, "it is not a note", write, self.link)

    @unittest.skipUnless(sys.platform == "linux", "needs /dev")
    def test_a_file_that_the_shell_opened_is_appended_to(self):
        self.file.write_text("log\n")
        with self.file.open("a") as log:
            self.link.symlink_to(f"/dev/fd/{log.fileno()}")  # As /dev/stderr is.
            write(self.link)
        self.assertEqual(self.file.read_text(), "log\nnote: new")

    @unittest.skipUnless(sys.platform == "linux", "needs /dev")
    def test_if_one_file_cannot_be_written_none_is_replaced(self):
        self.file.write_text("note: old")
        self.assertRaisesRegex(BadFile, "No space left", write, self.file, Path("/dev/full"))
        self.assertEqual(self.file.read_text(), "note: old")
        self.assertEqual(list(self.folder.iterdir()), [self.file])

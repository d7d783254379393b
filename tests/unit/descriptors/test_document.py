import json
import tempfile

from sfc_qplacer.api.validation import validate
from sfc_qplacer.descriptors import limits, shapes
from sfc_qplacer.descriptors.document import Document, parse, read, read_text
from sfc_qplacer.descriptors.faults import Fault
from tests.unit.descriptors.base import FILES, SAMPLES, ReaderTest


def scalar(text):
    return parse(f"key: {text}", "f").data["key"]


class SpellingTest(ReaderTest):
    def test_names_stay_as_typed(self):
        typed = "no on 010 1e3 80:90 22:23 2024-01-31 1.10 0x1F 1_000 7 1.5 -0 12345678901234567890"
        for text in typed.split():
            self.assertEqual(text, shapes.name(scalar(text)))

    def test_numbers_mean_what_people_mean(self):
        for text, value in {"010": 10, "1e3": 1000, "2.0": 2, "'8'": 8, "+4": 4}.items():
            self.assertEqual(value, shapes.whole()(scalar(text)))
        self.assertEqual(
            [1.1, 0.5, 1e-5], [shapes.number(scalar(t)) for t in ("1.10", ".5", "1e-5")]
        )

    def test_what_is_no_amount_is_refused(self):
        for text in [
            "true",
            "yes",
            "1:30",
            "1,024",
            "2.000",
            "1.5",
            "-1",
            "nan",
            "inf",
            "1e999",
            "0x10",
            "[1]",
            "~",
            "٣",
        ]:
            with self.subTest(text), self.assertRaises(Fault):
                shapes.whole()(scalar(text))

    def test_flags(self):
        flags = [shapes.flag(scalar(text)) for text in ("yes", "True", "'true'", "no", "OFF")]
        self.assertEqual([True, True, True, False, False], flags)

    def test_sizes(self):
        sizes = {"500 MB": 500, "2GB": 2048, "1.5 GiB": 1536, "512": 512, "1 kB": 1, "1 g": 1024}
        for text, megabytes in sizes.items():
            self.assertEqual(megabytes, shapes.size_in("MB")(scalar(text)))

    def test_both_spellings_of_an_accent_are_one_name(self):
        self.assertEqual("z\u00fcrich", shapes.name("zu\u0308rich"))

    def test_files_as_editors_save_them(self):
        as_yaml = (FILES / "chain.yaml").read_text(encoding="utf-8")
        as_json = json.dumps(SAMPLES["chain"], indent="\t")
        for text in (as_yaml, as_json, f"---\n{as_yaml}---\n"):
            for encoding in ("utf-8", "utf-8-sig", "utf-16"):
                with self.subTest(encoding), tempfile.NamedTemporaryFile() as file:
                    file.write(text.replace("\n", "\r\n").encode(encoding))
                    file.flush()
                    self.assertEqual(SAMPLES["chain"], read(file.name).data)
                    self.assertEqual(SAMPLES["chain"], parse(read_text(file.name), "f").data)

    def test_anchors_and_merges(self):
        data = parse("a: &small {cpus: 1, ram: 2}\nb: {<<: *small, ram: 4}", "f").data
        self.assertEqual({"cpus": 1, "ram": 4}, data["b"])


class RefusalTest(ReaderTest):
    def test_faults_name_their_place_and_cause(self):
        for content, message in [
            ("a: 1\nb: 2\na: 3", "f: line 3: duplicate key 'a'"),
            ('{"a": {"b": 1, "b": 2}}', "duplicate key 'b'"),
            ("a: .NaN", "line 1, a: must be a finite number"),
            ("a: [-.inf]", "must be a finite number"),
            ('{"a": [NaN]}', "a[0]: must be a finite number, not NaN"),
            ('{"a": 1e999}', "a: must be a finite number"),
            ('{"a": "\\ud800"}', "surrogate"),
            ("a: !!python/name:os.getcwd ''", "is not supported"),
            ("a: &a [*a]", "follows no anchor"),
            ("a: 1\n---\nb: 2", "line 2: a second YAML document"),
            ("a:\n\tb: 1", "not tabs"),
            ("a:\u00a01\nb: 2", "no-break space"),
            ("```yaml\na: 1\n```", "Markdown fence"),
            ("a: {{ name }}", "put quotes around"),
            ("a: z\u00fcrich".encode("latin-1"), "is not UTF-8 text"),
        ]:
            self.assert_refused(message, parse, content, "f")

    def test_unreadable_files(self):
        self.assert_refused("absent.yaml: can't be read", read, FILES / "absent.yaml")
        self.assert_refused("can't be read", read, FILES)

    def test_size_limit(self):
        fits = "#" * limits.DESCRIPTOR.bytes
        self.assertIsNone(parse(fits, "f").data)
        self.assert_refused("limit of 1 MiB", parse, fits + "#", "f")

    def test_value_limit(self):
        size = limits.Size(mebibytes=1, values=100)
        for item in ("1", "x"):  # JSON, then YAML
            self.assertEqual(99, len(parse(f"[{','.join([item] * 99)}]", "f", size).data))
            self.assert_refused("100 values", parse, f"[{','.join([item] * 100)}]", "f", size)

    def test_nesting_limit(self):
        for item in ("1", "x"):
            parse("[" * limits.NESTING + item + "]" * limits.NESTING, "f")
            for depth in (limits.NESTING + 1, 100_000):
                self.assert_refused("64 levels", parse, "[" * depth + item + "]" * depth, "f")
        self.assert_refused("64 levels", parse, "- " * 100_000, "f")

    def test_aliases_count_as_what_they_stand_for(self):
        def layers(count, body):
            return "a0: &a0 x\n" + "".join(
                f"a{n + 1}: &a{n + 1} [{body.format(n)}]\n" for n in range(count)
            )

        self.assert_refused("aliases expand past", parse, layers(30, "*a{0}, *a{0}, *a{0}"), "f")
        self.assert_refused("64 levels", parse, layers(100, "*a{0}"), "f")
        self.assert_refused("aliases expand past", parse, f"[&a {'x' * 600_000}, *a]", "f")


class SchemaTest(ReaderTest):
    def test_faults_of_a_request_body(self):
        body = {
            "properties": {"name": {"type": "string", "maxLength": 3}},
            "required": ["name"],
            "additionalProperties": False,
        }
        validate(Document("body", {"name": "web"}), body)
        for data, message in [
            ({"nmae": "web"}, "body: nmae: unknown key 'nmae'; did you mean 'name'?"),
            ({}, "body: name: is missing"),
            ({"name": "x" * 999}, "x...' is too long"),
        ]:
            self.assert_refused(message, validate, Document("body", data), body)

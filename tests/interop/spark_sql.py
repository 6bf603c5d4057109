"""Translates the expressions in Spark's function examples to C++, as far as Millrace has their functions."""

import json
import re

RENAMED = {
    **dict.fromkeys(["char_length", "character_length", "len"], "length"),
    **dict.fromkeys(["variance", "var_samp"], "var"),
    **dict.fromkeys(["std", "stddev_samp"], "stddev"),
    "dateadd": "date_add",
    **dict.fromkeys(["rlike", "regexp"], "regexp_like"),
    "btrim": "trim", "ceiling": "ceil", "date_diff": "datediff", "dayofmonth": "day", "endswith": "ends_with",
    "isnull": "is_null", "lcase": "lower", "ln": "log", "mean": "avg", "pow": "power", "startswith": "starts_with",
    "stddev_pop": "stddevp", "substring": "substr", "ucase": "upper", "var_pop": "varp",
}  # fmt: skip

# What each argument is: v any value, t a time (Spark casts text itself), c a plain constant.
ARGUMENTS = {
    name: kinds
    for kinds, names in {
        "vvvvvv": """abs avg ceil coalesce concat concat_ws contains count count_if ends_with exp floor format_number
            greatest instr is_null least length log lower lpad ltrim make_date max median min mod nullif power replace
            round rpad rtrim split_part sqrt starts_with stddev stddevp substr sum trim unique upper var varp""",
        "vcc": "get_json_object like regexp_extract regexp_like regexp_replace split to_date to_timestamp",
        "tv": "add_months date_add day dayofweek dayofyear hour last_day minute month quarter second weekofyear year",
        "ttc": "datediff months_between",
        "tc": "date_format from_utc_timestamp to_utc_timestamp trunc",
        "ct": "date_trunc",
    }.items()
    for name in names.split()
}
OPERATORS = [
    {"or": "||"},
    {"and": "&&"},
    {"=": "==", **{o: o for o in ("==", "!=", "<", "<=", ">", ">=")}},
    {"+": "+", "-": "-"},
    {o: o for o in "*/%"},
]
TOKEN = re.compile(r"r?'[^']*'|\d+\.\d+|\d+L?|\w+|<=>|[<>=!]=|::|\S")


class NotOurs(Exception):
    """The example is of a function or operator that Millrace does not have."""


class Translator:
    def __init__(self, sql):
        self.tokens = [*TOKEN.findall(sql), ""]

    def take(self, *words):
        return self.tokens.pop(0).lower() if self.tokens[0].lower() in words else None

    def need(self, word):
        if self.take(word) is None:
            raise NotOurs

    def query(self):
        self.need("select")
        value = self.expression()
        if self.take("from"):
            self.need("values")
            rows = []
            while self.take("("):
                cell, self.tokens = (
                    "".join(self.tokens[: self.tokens.index(")")]),
                    self.tokens[self.tokens.index(")") :],
                )
                rows.append("{{}}" if cell == "NULL" else f"{{{cell}}}")
                self.need(")")
                self.take(",")
            self.tokens = self.tokens[self.tokens.index(";") :]
            value = f'rows_of(input(std::vector<Row>{{{", ".join(rows)}}}) | aggregate("V"_col = {value}))'
        else:
            value = f"value_of({value})"
        self.need(";")
        return value

    def expression(self, level=0):
        if level == len(OPERATORS):
            return self.postfix(self.primary())
        left = self.expression(level + 1)
        while word := self.take(*OPERATORS[level]):
            right = self.expression(level + 1)
            if level < 2:
                left, right = (side.replace("null_of<int>", "null_of<bool>") for side in (left, right))
            left = f"({left} {OPERATORS[level][word]} {right})"
        return left

    def postfix(self, value):
        if self.take("::"):
            return f"cast<{self.tokens.pop(0)}>({value})"
        if self.take("is"):
            self.need("null")
            return f"is_null({value})"
        if self.take("in"):
            self.need("(")
            return f"in({value}, {', '.join(self.arguments())})"
        if self.take("between"):
            low = self.primary()
            self.need("and")
            return f"between({value}, {low}, {self.primary()})"
        if self.take("like"):
            pattern = self.primary()[4:-1]
            return (
                f"like({value}, {pattern}, {self.tokens.pop(0)})"
                if self.take("escape")
                else f"like({value}, {pattern})"
            )
        return value

    def arguments(self):
        found = []
        while not self.take(")"):
            found.append(self.expression())
            self.take(",", "from", "for")
        return found

    def primary(self):
        token = self.tokens.pop(0)
        word = token.lower()
        if token.endswith("'"):
            text = token[2:-1] if token[0] == "r" else re.sub(r"\\([^%_])", r"\1", token[1:-1])
            return f"lit({json.dumps(text, ensure_ascii=False)})"
        if token[:1].isdigit():
            return f"lit({token}{'_dec' if '.' in token else ''})"
        simple = {
            "true": "lit(true)",
            "false": "lit(false)",
            "null": "null_of<int>()",
            "col": '"col"_col',
            "*": "lit(1)",
        }
        if word in simple:
            return simple[word]
        if word == "-":
            return f"(-{self.primary()})"
        if word in ("!", "not"):
            return f"(!{self.primary().replace('<int>', '<bool>')})"
        if word == "case":
            parts = []
            while self.take("when", "then", "else"):
                parts.append(self.expression())
            self.need("end")
            return f"case_when({', '.join(parts)})"
        self.need("(")
        return self.call(RENAMED.get(word, word))

    def call(self, name):
        if name == "cast":
            value = self.expression()
            self.need("as")
            value = f"cast<{self.tokens.pop(0)}>({value})"
            self.need(")")
            return value
        if name == "count" and self.take("distinct"):
            name = "unique"
        if name == "trim" and (
            self.tokens[1].lower() == "from" or self.tokens[0].lower() in ("both", "leading", "trailing")
        ):
            name = {"leading": "ltrim", "trailing": "rtrim"}.get(self.take("both", "leading", "trailing"), "trim")
            self.take("from")
            return f"{name}({', '.join(reversed(self.arguments()))})"
        if name not in ARGUMENTS:
            raise NotOurs
        forms = {
            "v": lambda a: a,
            "t": lambda a: f"cast<datetime>({a})",
            "c": lambda a: re.sub(r"lit\((.*)\)", r"\1", a),
        }
        arguments = ", ".join(forms[kind](a) for kind, a in zip(ARGUMENTS[name], self.arguments(), strict=False))
        if name in ("concat_ws", "contains", "starts_with", "ends_with"):
            arguments = arguments.replace("null_of<int>", "null_of<std::string>")
        return f"{name}({arguments})"

"""TPC-H's tables at scale 1, with the columns that our ten queries read.

Each column is drawn from the random stream that the reference generator gives it, so the official answers hold.
Addresses and comments have the specified lengths but other letters.
"""

import itertools
from pathlib import Path

from benchmarks.race import generate

MODULUS = 2**31 - 1
MULTIPLIER = 16807
ORDERS, CUSTOMERS, PARTS, SUPPLIERS = 1_500_000, 150_000, 200_000, 10_000
POWERS = "".join(
    f"SET VARIABLE {name} = {[pow(MULTIPLIER, i * step, MODULUS) for i in range(4096)]}::BIGINT[];"
    f"CREATE MACRO {name}(i) AS getvariable('{name}')[i + 1];"
    for name, step in (("near", 1), ("far", 4096))
)
REGIONS = {
    "AFRICA": {0: "ALGERIA", 5: "ETHIOPIA", 14: "KENYA", 15: "MOROCCO", 16: "MOZAMBIQUE"},
    "AMERICA": {1: "ARGENTINA", 2: "BRAZIL", 3: "CANADA", 17: "PERU", 24: "UNITED STATES"},
    "ASIA": {8: "INDIA", 9: "INDONESIA", 12: "JAPAN", 18: "CHINA", 21: "VIETNAM"},
    "EUROPE": {6: "FRANCE", 7: "GERMANY", 19: "ROMANIA", 22: "RUSSIA", 23: "UNITED KINGDOM"},
    "MIDDLE EAST": {4: "EGYPT", 10: "IRAN", 11: "IRAQ", 13: "JORDAN", 20: "SAUDI ARABIA"},
}


def draw(seed: int, low: int, high: int, place: str = "i") -> str:
    """SQL for a stream's value at `place`, from 0. Two tables of powers of the multiplier jump there."""
    value = f"{seed * MULTIPLIER % MODULUS} * near(({place}) % 4096) % {MODULUS} * far(({place}) // 4096)"
    return f"({low} + floor({value} % {MODULUS} / {MODULUS} * {high - low + 1})::BIGINT)"


def pick(seed: int, *parts: str, place: str = "i") -> str:
    """One of the phrases that have a comma-separated word from each part."""
    phrases = [" ".join(words) for words in itertools.product(*(part.split(",") for part in parts))]
    return f"{phrases}[{draw(seed, 1, len(phrases), place)}]"


def money(cents: str) -> str:
    return f"(({cents})::DECIMAL(17, 0) * 0.01)::DECIMAL(15, 2)"


def letters(stream: str, shortest: int, longest: int) -> str:
    return f"left(repeat(md5('{stream}' || i), 4), ({shortest} + hash(i) % {longest - shortest + 1})::INT)"


def make_data() -> Path:
    buyer = draw(851767375, 1, CUSTOMERS)
    orders = f"""SELECT i, (i + 1) // 8 * 32 + (i + 1) % 8 AS key,
        CASE WHEN {buyer} = {CUSTOMERS} THEN {CUSTOMERS - 1} ELSE {buyer} + ({buyer} % 3 = 0)::INT END AS buyer,
        DATE '1992-01-01' + {draw(1066728069, 0, 2405)}::INT AS placed,
        {pick(591449447, "1-URGENT,2-HIGH,3-MEDIUM,4-NOT SPECIFIED,5-LOW")} AS priority,
        {draw(1434868289, 1, 7)} AS size FROM range({ORDERS}) t(i)"""
    drawn = f"""SELECT *, {draw(209208115, 1, 50, "j")} AS quantity, {draw(554590007, 0, 10, "j")} AS discount,
        {draw(721958466, 0, 8, "j")} AS tax, {draw(1808217256, 1, PARTS, "j")} AS part,
        placed + {draw(1769349045, 1, 121, "j")}::INT AS shipped,
        shipped + {draw(373135028, 1, 30, "j")}::INT AS received, received <= DATE '1995-06-17' AS is_back,
        quantity * (90000 + part // 10 % 20001 + part % 1000 * 100) AS price
        FROM (SELECT *, unnest(range(7 * i, 7 * i + size)) AS j FROM ({orders}))"""
    supplier = f"(part + {draw(2095021727, 0, 3, 'j')} * ({SUPPLIERS // 4} + (part - 1) // {SUPPLIERS})) % {SUPPLIERS}"
    maker = draw(1, 1, 5)
    phone = [
        draw(1521138112, low, high, f"3 * i + {k}") for k, (low, high) in enumerate([(100, 999)] * 2 + [(1000, 9999)])
    ]
    nations = sorted((key, name, r) for r, members in enumerate(REGIONS.values()) for key, name in members.items())
    tables = {
        # A return flag is drawn only for the lines that have been received.
        "lineitem": f"""SELECT key AS l_orderkey, part AS l_partkey, {supplier} + 1 AS l_suppkey,
            {money("quantity * 100")} AS l_quantity, {money("price")} AS l_extendedprice,
            {money("discount")} AS l_discount, {money("tax")} AS l_tax,
            if(is_back, {pick(717419739, "R,A", place="k")}, 'N') AS l_returnflag,
            if(shipped > DATE '1995-06-17', 'O', 'F') AS l_linestatus, shipped AS l_shipdate,
            placed + {draw(904914315, 30, 90, "j")}::INT AS l_commitdate, received AS l_receiptdate,
            {pick(1371272478, "DELIVER IN PERSON,COLLECT COD,TAKE BACK RETURN,NONE", place="j")} AS l_shipinstruct,
            {pick(675466456, "REG AIR,AIR,RAIL,TRUCK,MAIL,FOB,SHIP", place="j")} AS l_shipmode
            FROM (SELECT *, 7 * i + count(*) FILTER (is_back) OVER (PARTITION BY i ORDER BY j) - is_back::INT AS k
                  FROM ({drawn})) ORDER BY j""",
        "orders": f"""SELECT key AS o_orderkey, buyer AS o_custkey,
            {money("sum(price * (100 - discount) // 100 * (100 + tax) // 100)")} AS o_totalprice,
            placed AS o_orderdate, priority AS o_orderpriority, 0 AS o_shippriority
            FROM ({drawn}) GROUP BY ALL ORDER BY key""",
        "customer": f"""SELECT i + 1 AS c_custkey, printf('Customer#%09d', i + 1) AS c_name,
            {letters("address", 10, 40)} AS c_address, {draw(1489529863, 0, 24)} AS c_nationkey,
            concat_ws('-', c_nationkey + 10, {", ".join(phone)}) AS c_phone,
            {money(draw(298370230, -99999, 999999))} AS c_acctbal,
            {pick(1140279430, "AUTOMOBILE,BUILDING,FURNITURE,HOUSEHOLD,MACHINERY")} AS c_mktsegment,
            {letters("comment", 29, 116)} AS c_comment FROM range({CUSTOMERS}) t(i)""",
        "part": f"""SELECT i + 1 AS p_partkey, 'Brand#' || {maker} || {draw(46831694, 1, 5)} AS p_brand,
            {
            pick(
                1841581359,
                "STANDARD,SMALL,MEDIUM,LARGE,ECONOMY,PROMO",
                "ANODIZED,BURNISHED,PLATED,POLISHED,BRUSHED",
                "TIN,NICKEL,BRASS,STEEL,COPPER",
            )
        } AS p_type, {draw(1193163244, 1, 50)}::INT AS p_size,
            {pick(727633698, "SM,LG,MED,JUMBO,WRAP", "CASE,BOX,BAG,JAR,PACK,PKG,CAN,DRUM")} AS p_container
            FROM range({PARTS}) t(i)""",
        "supplier": f"SELECT i + 1 AS s_suppkey, {draw(110356601, 0, 24)} AS s_nationkey FROM range({SUPPLIERS}) t(i)",
        "nation": f"FROM (VALUES {str(nations)[1:-1]}) t(n_nationkey, n_name, n_regionkey)",
        "region": f"FROM (VALUES {str(list(enumerate(REGIONS)))[1:-1]}) t(r_regionkey, r_name)",
    }
    return generate("tpch", tables, setup=POWERS)

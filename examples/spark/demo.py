"""Runs the tutorial on a local Spark cluster. Usage: demo.py sales.so OPPORTUNITY.csv ACCOUNT.csv LAKE_DIR"""

import sys

import millrace
from millrace.spark import Cluster, local_session


def main(library: str, opportunities: str, accounts: str, lake: str) -> None:
    with local_session(executors=2) as spark:
        sales = Cluster(spark, millrace.Library(library))
        print(sales.run("load_opportunities", csv=opportunities, lake=lake))
        print(sales.run("load_accounts", csv=accounts, lake=lake))
        print(sales.run("large_sales", lake=lake))
        sales.rows("totals", lake=lake).show()


try:
    main(*sys.argv[1:])
except millrace.Error as failure:
    sys.exit(str(failure))

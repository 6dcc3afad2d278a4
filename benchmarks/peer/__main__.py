import argparse
import json

from benchmarks.peer import PRODUCTS, run
from benchmarks.peer.measures import MEASURES

parser = argparse.ArgumentParser(prog="python -m benchmarks.peer")
parser.add_argument("--share", type=float, default=1, help="of the images, calls and time: 0 to 1")
parser.add_argument("--sides", nargs="+", choices=PRODUCTS, default=PRODUCTS)
parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES)
print(json.dumps(run(**vars(parser.parse_args())), indent=2))

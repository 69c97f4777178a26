"""Prints the dew point of each reading in a file like data/weather.csv. It has a bug for `pol search` to find."""

import csv
import math
import sys

with open(sys.argv[1], newline="", encoding="utf-8") as file:
    for row in csv.DictReader(file):
        try:
            temp, humidity = float(row["temp"]), float(row["humidity"])
        except (TypeError, ValueError):
            continue
        if -60 <= temp <= 60 and 0 <= humidity <= 100:
            # The Magnus formula.
            gamma = math.log(humidity / 100) + 17.62 * temp / (243.12 + temp)
            print(f"{row['time']} {row['station']} {243.12 * gamma / (17.62 - gamma):.1f}")

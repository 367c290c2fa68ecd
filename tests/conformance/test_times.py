"""Calendar fields and clock readings, against Python's zoneinfo."""

import os
import random
import zoneinfo
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ZONES = [
    "Africa/Casablanca",  # Its changes follow Ramadan, and are listed up to 2087.
    "Africa/Monrovia",  # It was 44.5 minutes behind UTC until 1972.
    "America/Havana",
    "America/New_York",
    "America/Nuuk",
    "America/Santiago",
    "America/Sao_Paulo",
    "America/St_Johns",
    "Antarctica/Troll",  # Its clocks change by two hours.
    "Asia/Gaza",
    "Asia/Jerusalem",
    "Asia/Kathmandu",
    "Asia/Kolkata",
    "Asia/Tehran",
    "Australia/Lord_Howe",  # Its clocks change by half an hour.
    "Europe/Berlin",
    "Europe/Dublin",  # Its winter time is the exception.
    "Pacific/Apia",  # It skipped 30 December 2011.
    "Pacific/Chatham",
    "Pacific/Kwajalein",
]
INSTANTS_PER_ZONE = 50_000
YEARS = [(1840, 2110), (2395, 2440), (2497, 2503), (2897, 2903), (9990, 9998)]
WEEK = 7 * 86400
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def offset_at(second, zone):
    return int(datetime.fromtimestamp(second, zone).utcoffset().total_seconds())


def changes_of(zone):
    """The instants at which the offset changes within YEARS."""
    changes = []
    for years in YEARS:
        first, last = (int(datetime(year, 1, 1, tzinfo=UTC).timestamp()) for year in years)
        for low in range(first, last, WEEK):
            high = low + WEEK
            if offset_at(low, zone) == offset_at(high, zone):
                continue
            while high - low > 1:
                middle = (low + high) // 2
                same = offset_at(middle, zone) == offset_at(low, zone)
                low, high = (middle, high) if same else (low, middle)
            changes.append(high)
    return changes


def fields_of(time):
    iso = time.isocalendar()
    date = [time.year, (time.month + 2) // 3, time.month, time.day]
    week = [time.weekday(), time.timetuple().tm_yday, iso.week, iso.year]
    return [*date, *week, time.hour, time.minute, time.second]


@pytest.mark.parametrize("name", ZONES)
def test_times_around_changes_of_the_clock(name, built, run, tmp_path):
    zone = zoneinfo.ZoneInfo(name)
    changes = changes_of(zone)
    rng = random.Random(name)
    instants, readings = [], []
    for i in range(INSTANTS_PER_ZONE):
        change = changes[i % len(changes)]
        reach = rng.choice([1, 2 * 10**6, 7200 * 10**6, 2 * 86400 * 10**6, 200 * 86400 * 10**6])
        instant = EPOCH + timedelta(seconds=change, microseconds=rng.randint(-reach, reach))
        instants.append(instant)
        # A clock that keeps the offset of one side also shows readings that the zone skips.
        offset = timedelta(seconds=offset_at(change - rng.randint(0, 1), zone))
        readings.append((instant + offset).replace(tzinfo=None))
    table = {"t": instants, "stored": readings, "text": [str(time) for time in readings]}
    pq.write_table(pa.table(table), tmp_path / "in.parquet")

    # The fit reads the zone data that Python has, and the transform has none.
    folder = next(path for path in zoneinfo.TZPATH if os.path.exists(f"{path}/{name}"))
    saver = built("//tests/conformance:save_calendar")
    saved = run(saver, "fitted", name, env=os.environ | {"TZDIR": folder})
    assert saved.returncode == 0, saved.stderr
    env = os.environ | {"TZDIR": str(tmp_path), "TZ": "Asia/Tokyo"}
    transform = built("//tools:penstock-transform")
    result = run(transform, "fitted", "in.parquet", "-o", "out.parquet", env=env)
    assert result.returncode == 0, result.stderr

    out = pq.read_table(tmp_path / "out.parquet")
    fields = out["fields"].combine_chunks().flatten().to_numpy().reshape(len(instants), -1)
    np.testing.assert_array_equal(fields, [fields_of(time.astimezone(zone)) for time in instants])
    for fold in (0, 1):
        expected = [time.replace(tzinfo=zone, fold=fold).astimezone(UTC) for time in readings]
        assert out[f"fold{fold}"].combine_chunks().equals(pa.array(expected))
    assert not out["fold0"].equals(out["fold1"])

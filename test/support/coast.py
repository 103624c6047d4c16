"""A made-up coast with the traffic of AIS data."""

import numpy as np

METRES_PER_DEGREE = 111_200
BERTHS, BERTH_M = 50, 25


def coast(vessels, hours=24, interval_s=43.2, seed=0):
    """The columns id, seconds, longitude and latitude, vessel after vessel.

    Each harbour has 50 berths on a 25 m grid, and the next lies 10 km along the coast. Three in
    five vessels stay moored. The others go between nearby harbours by a lane offshore, and rest in
    each. Reports are unsynchronised, with 3 m of noise.
    """
    rng, harbours = np.random.default_rng(seed), max(vessels // BERTHS, 2)
    fixes = round(hours * 3600 / interval_s)
    seconds = ((np.arange(fixes) + rng.uniform(0, 0.8, (vessels, fixes))) * interval_s).round()
    places = np.empty((2, vessels, fixes))
    for vessel in range(vessels):
        harbour, berth = divmod(vessel, BERTHS)
        offset = BERTH_M * np.array(divmod(berth, 10), float)
        times, route = [-rng.uniform(0, 6 * 3600)], [offset + np.array([10_000 * harbour, 0])]
        speed = rng.uniform(3, 10)
        while vessel % 5 >= 3 and times[-1] < hours * 3600:
            harbour = np.clip(harbour + rng.choice([-3, -2, -1, 1, 2, 3]), 0, harbours - 1)
            goal, lane = offset + np.array([10_000 * harbour, 0]), rng.uniform(1000, 6000)
            times.append(times[-1] + rng.uniform(0.5, 3) * 3600)
            route.append(route[-1])
            for turn in (route[-1][0] + rng.normal(0, 500), lane), (goal[0], lane), goal:
                times.append(times[-1] + 1 + np.linalg.norm(turn - route[-1]) / speed)
                route.append(np.array(turn))
        places[:, vessel] = [
            np.interp(seconds[vessel], times, each) for each in np.transpose(route)
        ]
    east, north = (places + rng.normal(0, 3, places.shape)).reshape(2, -1) / METRES_PER_DEGREE
    ids = np.repeat(np.arange(vessels, dtype=np.int64) + 366_000_000, fixes)
    return (
        ids,
        seconds.ravel(),
        (east / np.cos(np.radians(40)) - 70).round(5),
        (north + 40).round(5),
    )

"""How many planted faults the first suspects hold, on photos that were not tuned on."""

import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean
from typing import Any

from benchmarks.prelabel_photos import data_sets, detections, picture_of
from benchmarks.suspects_faults import FAULTS, plant
from ml.data import Scene
from ml.prelabel.engine import Engine
from ml.prelabel.suspicion import suspicions

_SEEDS = 10
_HIDDEN, _URGENT = 0.15, 0.7


def measure(engine: Engine, scenes: Sequence[Scene], seeds: int = _SEEDS) -> dict[str, Any]:
    first = sum(word.legible for scene in scenes for word in scene.words) // 5
    caught: dict[str, list[bool]] = defaultdict(list)
    named, words, seconds = [], 0, 0.0
    for seed in range(seeds):
        ranked, faults = [], []
        for scene in scenes:
            planting = plant(scene.words, scene.size, random.Random(f"{scene.key} {seed}"))
            found, _ = detections(engine, scene)
            started = time.process_time()
            listed = suspicions(engine, picture_of(scene), planting.words, found)
            seconds += time.process_time() - started
            words += len(planting.words)
            faults += [(scene.key, fault) for fault in planting.faults]
            ranked += [(x, (scene.key, planting.fault_at(x.index, x.points))) for x in listed]
        ranked.sort(key=lambda entry: -entry[0].score)
        reasons = {fault: suspicion.reason for suspicion, fault in ranked[:first]}
        for key, fault in faults:
            hit = (key, fault) in reasons
            caught[fault.name].append(hit)
            caught["all missing" if fault.position is None else "all wrong"].append(hit)
            if hit:
                named.append(reasons[key, fault] == FAULTS[fault.name])
    detecting = seeds * sum(detections(engine, scene)[1] for scene in scenes)
    return {
        "first": first,
        "caught": {
            kind: f"{mean(hits):.3f} of {len(hits)}" for kind, hits in sorted(caught.items())
        },
        "reason_right": mean(named),
        "words_a_second": words / seconds,
        "words_a_second_cold": words / (seconds + detecting),
    }


def untouched(engine: Engine, scenes: Sequence[Scene]) -> dict[str, Any]:
    """What is suspected in the public labels as they are."""
    listed = [
        suspicion
        for scene in scenes
        for suspicion in suspicions(
            engine, picture_of(scene), scene.words, detections(engine, scene)[0]
        )
    ]
    return {"labels": sum(len(scene.words) for scene in scenes)} | {
        f"from_{least}": Counter(x.reason for x in listed if x.score >= least)
        for least in (_HIDDEN, _URGENT)
    }


def run() -> dict[str, Any]:
    engine = Engine.configured()
    return {
        name: measure(engine, scenes) | {"untouched": untouched(engine, scenes)}
        for name, scenes in data_sets("held_out").items()
    }

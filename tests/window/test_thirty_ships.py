from benchmarks.annotating import thirty_ships


def test_thirty_ships_are_annotated_within_the_budget(person, tmp_path):
    job = thirty_ships(person.window, tmp_path / "harbour", seed=0)
    print(job)
    assert job.within_5 >= 0.99 and job.swapped == 0
    assert sum(job.actions.values()) <= 241

% Plan execution: a worked example. Each goal is followed by what holds of its answer.

relation(launch, has_step, ship).
relation(launch, has_step, test).
relation(launch, has_step, build).
relation(ship, depends_on, test).
relation(test, depends_on, build).
attribute(build, status, done).

example(plan_step_ready(launch, Step),
        Step == test).

example(plan_step_blocked(launch, ship, Waiting),
        Waiting == [test]).

example(plan_step_order(launch, Steps),
        Steps == [build, test, ship]).

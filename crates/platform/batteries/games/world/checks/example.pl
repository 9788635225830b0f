% A stormy night. Each goal is followed by what holds of its answer.

attribute(world, hour, 22).
attribute(world, weather, storm).

example(world_time(X),
        X == night).

example(world_weather(X),
        X == storm).

example(is_nighttime, true).

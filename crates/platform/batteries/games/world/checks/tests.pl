% Time and weather: tests of every export.

test('an unstated world is a clear summer day') :-
    is_daytime,
    \+ is_nighttime,
    all(X, world_weather(X), [clear]),
    all(X, world_season(X), [summer]),
    all(X, world_moon(X), [crescent]).

test('the newer of hour and name decides and hours wrap') :-
    with([attribute(world, time_of_day, night), attribute(world, hour, 29.5)],
         ( all(X, world_time(X), [dawn]),
           with([attribute(world, time_of_day, dusk)], world_time(dusk)),
           with([attribute(world, hour, 18)], \+ is_daytime) )).

test('a stormy night') :-
    with([attribute(world, hour, 22), attribute(world, weather, storm)],
         ( all(X, world_time(X), [night]),
           all(X, world_weather(X), [storm]),
           is_nighttime )).

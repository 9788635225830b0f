%% Battery: world v1.0.0
%% Title: Time and weather
%% Requires: (nothing)
%% Tags: time, weather
%% Description: The time of day, weather, season and moon of a game world.

battery_module(world, '1.0.0', auto).

battery_export(world, 'world_time/1',
    'world_time(Time) — dawn, day, dusk or night, from whichever of time_of_day and hour was asserted last; day \
without either.').
battery_export(world, 'world_weather/1',
    'world_weather(Weather) — the weather now.').
battery_export(world, 'world_season/1',
    'world_season(Season) — the season now.').
battery_export(world, 'world_moon/1',
    'world_moon(Phase) — the phase of the moon.').
battery_export(world, 'is_daytime/0',
    'is_daytime — it is dawn or day.').
battery_export(world, 'is_nighttime/0',
    'is_nighttime — it is dusk or night.').

battery_input(world, fixed(world), attribute(time_of_day), enum([dawn, day, dusk, night]), default(day),
    'The time, by name.').
battery_input(world, fixed(world), attribute(hour), number, optional,
    'Dawn from 5, day from 7, dusk from 18, night from 21; wraps at 24.').
battery_input(world, fixed(world), attribute(weather), atom, default(clear), 'Any name.').
battery_input(world, fixed(world), attribute(season), atom, default(summer), 'Any name.').
battery_input(world, fixed(world), attribute(moon_phase), atom, default(crescent), 'Any name.').

world_time(Time) :-
    findall(Name-Value, ( attribute(world, Name, Value), memberchk(Name, [time_of_day, hour]) ), Stated),
    core_last([time_of_day-day|Stated], Kind-Newest),
    (   Kind == hour
    ->  Hour is floor(float(Newest)) mod 24,
        world_period(Hour, Time)
    ;   Time = Newest
    ).

world_period(Hour, Time) :-
    once(( member(From-Period, [21-night, 18-dusk, 7-day, 5-dawn, 0-night]), Hour >= From )),
    Time = Period.

world_weather(Weather) :- core_newest(world, weather, clear, Weather).

world_season(Season) :- core_newest(world, season, summer, Season).

world_moon(Phase) :- core_newest(world, moon_phase, crescent, Phase).

is_daytime :- world_time(Time), memberchk(Time, [dawn, day]).

is_nighttime :- world_time(Time), memberchk(Time, [dusk, night]).

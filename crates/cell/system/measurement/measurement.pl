%% Battery: measurement v1.0.0
%% Title: Measurement
%% Requires: (nothing)
%% Tags: metrics, statistics, percentile, benchmark
%% Description: Counts, means, percentiles and comparisons over metric/3. A group's samples are its own and those of
%%   each entity that has the group as a tag.

battery_module(measurement, '1.0.0', auto).

battery_export(measurement, 'measure_samples/3',
    'measure_samples(Group, Metric, Numbers) — the samples, least first. The group all has every sample of Metric. \
A sample that is no number is a type error.').
battery_export(measurement, 'measure_count/3',
    'measure_count(Group, Metric, Count) — how many samples there are; 0 if none.').
battery_export(measurement, 'measure_mean/3',
    'measure_mean(Group, Metric, Mean) — their mean, a float. Fails if there are none.').
battery_export(measurement, 'measure_percentile/4',
    'measure_percentile(Group, Metric, Percent, Value) — for Percent from 0 to 100, interpolated linearly between \
the two nearest samples, a float. Fails if there are none.').
battery_export(measurement, 'measure_summary/3',
    'measure_summary(Group, Metric, Pairs) — count, max, mean, min, p50, p95 and p99, as Key-Value pairs.').
battery_export(measurement, 'measure_compare/5',
    'measure_compare(Baseline, Candidate, Metric, Difference, Ratio) — the candidate''s mean less the baseline''s, \
and over it. Ratio is undefined where the baseline''s mean is 0.').

battery_input(measurement, sample, metric('<metric>'), number, key,
    'One fact for each sample. A cell stores an asserted fact once, so give each run an entity of its own.').

measure_samples(Group, Metric, Numbers) :-
    core_given([Group, Metric], measure_samples/3),
    findall(Key-Number, ( measure_sample_of(Group, Metric, Number), measure_sort_key(Number, Key) ), Pairs),
    keysort(Pairs, Sorted),
    core_values(Sorted, Numbers).

measure_count(Group, Metric, Count) :- measure_samples(Group, Metric, Numbers), length(Numbers, Count).

measure_mean(Group, Metric, Mean) :- measure_samples(Group, Metric, Numbers), measure_mean_of(Numbers, Mean).

measure_percentile(Group, Metric, Percent, Value) :-
    ( Percent >= 0, Percent =< 100 -> true ; throw(error(domain_error(percent, Percent), measure_percentile/4)) ),
    measure_samples(Group, Metric, Numbers),
    measure_percentile_of(Numbers, Percent, Value).

measure_summary(Group, Metric, [count-Count, max-Max, mean-Mean, min-Min, p50-P50, p95-P95, p99-P99]) :-
    measure_samples(Group, Metric, Numbers),
    Numbers = [Min|_],
    core_last(Numbers, Max),
    length(Numbers, Count),
    measure_mean_of(Numbers, Mean),
    maplist(measure_percentile_of(Numbers), [50, 95, 99], [P50, P95, P99]).

measure_compare(Baseline, Candidate, Metric, Difference, Ratio) :-
    measure_mean(Baseline, Metric, Before),
    measure_mean(Candidate, Metric, After),
    Difference is After - Before,
    ( Before =:= 0 -> Ratio = undefined ; Ratio is After / Before ).

measure_sample_of(Group, Metric, Number) :-
    (   Group == all
    ->  true
    ;   findall(Tagged, tag(Tagged, Group), All), sort([Group|All], Entities), member(Entity, Entities)
    ),
    metric(Entity, Metric, Number).

measure_sort_key(Number, Key) :-
    ( number(Number) -> Key is float(Number) ; throw(error(type_error(number, Number), measure_samples/3)) ).

measure_mean_of(Numbers, Mean) :- core_mean(Numbers, Exact), Mean is float(Exact).

measure_percentile_of([First|Others], Percent, Value) :-
    length(Others, Last),
    Rank is float(Last * Percent) / 100,
    Below is floor(Rank),
    core_drop(Below, [First|Others], [Low|Above]),
    ( Above = [High|_] -> Value is Low + (High - Low) * (Rank - Below) ; Value is float(Low) ).

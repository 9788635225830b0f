% Measurement: tests of every export.

metric(a, ms, 4).
metric(a, ms, 1.5).
metric(b, ms, 4).
metric(c, ms, 10).
metric(idle, ms, 0).
tag(a, fast).
tag(a, fast).
tag(b, fast).

test(equal_samples_both_count) :- all(N, measure_samples(fast, ms, N), [[1.5, 4, 4]]).
test(an_entity_is_a_group) :- all(C, measure_count(a, ms, C), [2]).
test(no_samples_count_zero) :- all(C, measure_count(none, ms, C), [0]).
test(no_samples_have_no_mean) :- \+ measure_mean(none, ms, _), \+ measure_summary(none, ms, _).
test(a_mean_is_a_float) :- all(M, measure_mean(c, ms, M), [10.0]).
test(percentiles_reach_both_ends) :-
    all(V, ( member(P, [0, 12.5, 50, 100]), measure_percentile(all, ms, P, V) ), [0.0, 0.75, 4.0, 10.0]).
test(a_percent_is_checked) :- throws(measure_percentile(all, ms, 101, _), domain_error(percent, 101)).
test(one_sample_is_every_percentile) :-
    all(S, measure_summary(c, ms, S), [[count-1, max-10, mean-10.0, min-10, p50-10.0, p95-10.0, p99-10.0]]).
test(a_ratio_to_zero_is_undefined) :- all(D-R, measure_compare(idle, c, ms, D, R), [10.0-undefined]).
test(text_is_no_sample) :- with([metric(c, ms, slow)], throws(measure_mean(c, ms, _), type_error(number, slow))).
test(the_group_must_be_named) :- throws(measure_count(_, ms, _), instantiation_error).

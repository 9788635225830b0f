% Measurement: a worked example. Each goal is followed by what holds of its answer.

metric(run1, latency, 30).
metric(run2, latency, 50).
metric(run3, latency, 20).
tag(run1, before).
tag(run2, before).
tag(run3, after).

example(measure_percentile(all, latency, 75, Value),
        Value =:= 40).

example(measure_compare(before, after, latency, Difference, Ratio),
        Difference-Ratio == -20.0-0.5).

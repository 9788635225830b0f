% Detection: a worked example. Each goal is followed by what holds of its answer.

attribute(sentry, perception, 8).
attribute(cook, perception, 4).
attribute(world, light_level, dark).

example(( detection_probability(sentry, thief, P), stealth_success(sentry, thief) ),
        P =:= 0.4).

% The chance of passing every guard.
example(probability(\+ detected(_, thief), P),
        abs(P - 0.48) < 1.0e-9).

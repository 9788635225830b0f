% Core: a worked example. Each goal is followed by what holds of its answer.

attribute(lamp, price, 40).
attribute(lamp, price, 35).

example(core_newest(lamp, price, Price),
        Price == 35).

example(core_argmin([12-bus, 7-bike, 30-walk], Fastest),
        Fastest == bike).

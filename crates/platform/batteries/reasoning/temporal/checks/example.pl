% Time and order: a worked example. Each goal is followed by what holds of its answer.

attribute(order, timestamp, 100).
attribute(payment, timestamp, 160).
attribute(delivery, deadline, 200).

example(duration_between(order, payment, Wait),
        Wait == 60).

example(deadline_imminent(Task, 180, 30),
        Task == delivery).

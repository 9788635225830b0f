% Taxonomies: a worked example. Each goal is followed by what holds of its answer.

relation(tweety, is_a, penguin).
relation(penguin, is_a, bird).
relation(bird, is_a, animal).
attribute(bird, flies, true).
attribute(penguin, flies, false).

example(findall(Class, isa(tweety, Class), Classes),
        Classes == [penguin, bird, animal]).

example(inherits_property(tweety, flies, Flies),
        Flies == false).

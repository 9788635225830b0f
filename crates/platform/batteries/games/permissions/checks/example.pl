% An officer inherits from member. Each goal is followed by what holds of its answer.

attribute(hall, requires_permission, enter).
relation(ana, has_role, officer).
relation(officer, inherits_from, member).
relation(member, grants_permission, enter).

example(findall(X, has_role(ana, X), All),
        All == [officer, member]).

example(permission_granted(ana, X),
        X == enter).

example(can_access(ana, X),
        X == hall).

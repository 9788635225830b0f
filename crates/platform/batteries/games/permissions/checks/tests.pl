% Permissions: tests of every export.

test('roles may inherit in a cycle') :-
    with([relation(x, inherits_from, y), relation(y, inherits_from, x), relation(y, grants_permission, read)],
         ( all(X-Y, role_grants(X, Y), [y-read, x-read]),
           all(X, role_grants(x, X), [read]),
           with([relation(e, has_role, x), relation(e, has_role, y)],
                ( all(E, has_role(E, y), [e]), all(G, permission_granted(G, read), [e]) )),
           \+ role_grants(x, write) )).

test('access is closed unless something opens it') :-
    with([attribute(box, owner, old), attribute(box, owner, new), attribute(park, public, true),
          attribute(safe, requires_permission, read), attribute(safe, requires_permission, write),
          relation(new, has_role, x), relation(x, grants_permission, read)],
         ( all(X, is_owner(X, box), [new]),
           all(X, can_access(new, X), [box, park]),
           \+ can_access(old, box),
           \+ can_access(new, unknown) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(can_access(_, _), instantiation_error).

test('an officer inherits from member') :-
    with([relation(ana, has_role, officer), relation(officer, inherits_from, member),
          relation(member, grants_permission, enter), attribute(hall, requires_permission, enter)],
         ( all(X, has_role(ana, X), [officer, member]),
           all(X, permission_granted(ana, X), [enter]),
           all(X, can_access(ana, X), [hall]) )).

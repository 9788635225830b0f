% The parts of tabling that call the program. The rest is in src/tables.

% '$table_derive'(+Goal, +Table, +Answer): adds every answer of Goal's clauses to its table, and fails.
'$table_derive'(Goal, Table, Answer) :-
    '$untabled'(Goal), '$table_add'(Table, Answer), !, fail.

% '$table_merge'(+Jobs, +Table, +Answer): works out the moded arguments of Answer, and stores it.
'$table_merge'([], Table, Answer) :- '$table_put'(Table, Answer).
'$table_merge'([merge(Mode, Old, New, Merged)|Jobs], Table, Answer) :-
    once(table_merged(Mode, Old, New, Merged)), '$table_merge'(Jobs, Table, Answer).

table_merged(sum, Old, New, Sum) :- Sum is Old+New.
table_merged(lattice(Join), Old, New, Merged) :- table_closure(Join, Goal), call(Goal, Old, New, Merged).
table_merged(po(Order), Old, New, Kept) :-
    table_closure(Order, Goal), ( call(Goal, Old, New) -> Kept = Old ; Kept = New ).

% A mode names its predicate by an indicator, a name or a head.
table_closure(Spec, Name) :-
    strip_module(Spec, _, Plain), ( Plain = Name/_ -> true ; functor(Plain, Name, _) ).

% '$watch'(+Goal, +Inner, +Outer, +Answer): runs Goal's clauses as an ancestor of the calls that they make.
'$watch'(Goal, Inner, Outer, Answer) :- '$watch_enter'(Goal, Inner), '$watch_leave'(Outer, Answer).

% '$watch_rest'(+Goal, +Root, +Answer): the answers in Goal's table that its clauses have not given.
'$watch_rest'(Goal, Root, Answer) :- '$tabled'(Goal), '$watch_is_new'(Root, Answer).

% '$watch_apart'(+Copy, +Goal): keeps the goals that Goal's variables wake from running among its ancestors.
'$watch_apart'(Copy, Goal) :- '$tabled'(Copy), Goal = Copy.

% tnot(:Goal): Goal has no answer. Recursion through it is an error, as through any negation.
tnot(Goal) :- \+ Goal.

% table(+Specifications): gives predicates tables, as the directive does.
table(Specifications) :- '$declare'(table(Specifications)).

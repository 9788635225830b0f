% Changing the sequence of a goal's solutions.

% distinct(:Goal): the solutions of Goal that are not variants of an earlier one.
distinct(Goal) :- distinct(Goal, Goal).

% distinct(?Witness, :Goal): the first solution of Goal for each Witness.
distinct(Witness, Goal) :-
    term_variables(Witness, Variables),
    empty_nb_set(Seen),
    call(Goal),
    add_nb_set(Variables, Seen, true).

% reduced(:Goal): as distinct.
reduced(Goal) :- distinct(Goal, Goal).

% reduced(?Witness, :Goal, +Options): as distinct.
reduced(Witness, Goal, _Options) :- distinct(Witness, Goal).

% limit(+Count, :Goal): at most the first Count solutions.
limit(Count, Goal) :-
    (   Count == infinite -> call(Goal)
    ;   Count > 0, call_nth(Goal, Nth), ( Nth >= Count -> ! ; true )
    ).

% offset(+Count, :Goal): all but the first Count solutions.
offset(Count, Goal) :-
    (   Count >= 0 -> call_nth(Goal, Nth), Nth > Count ; domain_error(not_less_than_zero, Count) ).

% call_nth(:Goal, ?Nth): Nth counts the solutions of Goal, from 1.
call_nth(Goal, Nth) :-
    (   var(Nth)
    ->  duplicate_term(count(0), Counter),
        call(Goal),
        arg(1, Counter, Before),
        Count is Before+1,
        nb_setarg(1, Counter, Count),
        Nth = Count
    ;   must_be(integer, Nth), Nth > 0
    ->  call_nth(Goal, Count), Count =:= Nth, !
    ;   domain_error(not_less_than_one, Nth)
    ).

% order_by(+Specs, :Goal): the solutions, sorted by a list of asc(Term) and desc(Term).
order_by(Specs, Goal) :-
    must_be_list(Specs),
    (   Specs == [] -> domain_error(non_empty_list, Specs) ; true ),
    sort_keys(Specs, Orders, Keys),
    term_variables(Goal, Variables),
    Row =.. [row, Variables|Keys],
    findall(Row, Goal, Rows),
    sort_columns(Orders, 2, Rows, Sorted),
    member(Row, Sorted).

sort_keys([], [], []).
sort_keys([Spec|Specs], [Order|Orders], [Key|Keys]) :-
    (   var(Spec) -> instantiation_error(Spec)
    ;   Spec = asc(Key) -> Order = (@=<)
    ;   Spec = desc(Key) -> Order = (@>=)
    ;   domain_error(order_specifier, Spec)
    ),
    sort_keys(Specs, Orders, Keys).

% The sort is stable, so the last key goes first.
sort_columns([], _, Rows, Rows).
sort_columns([Order|Orders], Column, Rows, Sorted) :-
    Next is Column+1,
    sort_columns(Orders, Next, Rows, ByLater),
    sort(Column, Order, ByLater, Sorted).

% group_by(+By, +Template, :Goal, -Bag): the solutions for each binding of By.
group_by(By, Template, Goal, Bag) :-
    '$other_variables'(Goal, By-Template, Others),
    bagof(Template, Others^Goal, Bag).

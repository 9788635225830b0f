% For explain.pl: which goals have effects, and changes to the database that are only simulated.

expl_changes(assert(_)).
expl_changes(asserta(_)).
expl_changes(assertz(_)).
expl_changes(retract(_)).
expl_changes(retractall(_)).

% Effects that cannot be simulated.
expl_acts(Goal) :-
    functor(Goal, Name, _),
    memberchk(Name, [call_tool, call_tool_cached, call_tool_into, abolish, dynamic, table, halt]).

% Changes to what lasts only for the request. They are made, but must not be made twice.
expl_local(Goal) :-
    functor(Goal, Name, _),
    memberchk(Name, [nb_setval, b_setval, nb_setarg, setarg, flag, set_flag, recorda, recordz, erase, gensym,
                     add_nb_set]).

% The changes so far, newest first, are first(Clause), last(Clause) and gone(Clause).
expl_simulate(assert(Clause), State) --> expl_simulate(assertz(Clause), State).
expl_simulate(asserta(Clause), State) --> { expl_note(first, Clause, State) }, [effect(asserta(Clause))].
expl_simulate(assertz(Clause), State) --> { expl_note(last, Clause, State) }, [effect(assertz(Clause))].
expl_simulate(retract(Clause), State) -->
    { expl_parts(Clause, Head, Body), expl_remove(Head, Body, State) },
    ( { Body == true } -> [fact(Head)] ; [] ),
    [effect(retract(Clause))].
expl_simulate(retractall(Head), State) -->
    { forall(expl_remove(Head, _, State), true), expl_note(known, Head, State) },
    [effect(retractall(Head))].

expl_remove(Head, Body, State) :-
    expl_defined(Head, State),
    expl_present(Head, State, Clauses),
    member(Clause, Clauses),
    copy_term(Clause, (Head :- Body)),
    expl_note(gone, Clause, State).

expl_parts(Clause, Head, Body) :-
    must_be(callable, Clause),
    ( Clause = (Head :- Body) -> true ; Head = Clause, Body = true ).

expl_note(Kind, Clause, State) :-
    expl_parts(Clause, Head, Body),
    functor(Head, Name, Arity),
    (   expl_changed(Name/Arity, State) -> true ; empty_assoc(Unknown), expl_set(purity, State, Unknown) ),
    expl_get(changes, State, Changes),
    expl_set(changes, State, [change(Name/Arity, Kind, (Head :- Body))|Changes]).

expl_changed(Predicate, State) :-
    expl_get(changes, State, Changes),
    memberchk(change(Predicate, _, _), Changes).

% As clause/2, after the simulated changes.
expl_clause(Head, Body, State) :-
    functor(Head, Name, Arity),
    (   expl_changed(Name/Arity, State)
    ->  expl_present(Head, State, Clauses), member((Head :- Body), Clauses)
    ;   clause(Head, Body)
    ).

% The clauses that Head could use, after the simulated changes.
expl_present(Head, State, Clauses) :-
    functor(Head, Name, Arity),
    functor(Any, Name, Arity),
    findall((Any :- Body), (current_predicate(Name/Arity), clause(Any, Body), \+ Any \= Head), Stored),
    expl_get(changes, State, Newest),
    findall(Kind-Clause, (member(change(Name/Arity, Kind, Clause), Newest), \+ Clause \= (Head :- _)), Own),
    reverse(Own, Oldest),
    expl_replay(Oldest, Stored, Clauses).

expl_replay([], Clauses, Clauses).
expl_replay([Kind-Clause|Changes], Before, Clauses) :-
    (   Kind == first -> After = [Clause|Before]
    ;   Kind == last -> append(Before, [Clause], After)
    ;   Kind == gone, select(Same, Before, After), Same =@= Clause -> true
    ;   After = Before
    ),
    expl_replay(Changes, After, Clauses).

% Goal can be left to the system: it reaches no effect, no unknown goal and nothing that was changed.
expl_pure(Goal, State) :-
    expl_get(purity, State, Known),
    (   expl_defined(Goal, State)
    ->  functor(Goal, Name, Arity),
        (   get_assoc(Name/Arity, Known, Verdict)
        ->  Verdict == pure
        ;   expl_all_pure([Goal], State, Known, More)
        ->  expl_set(purity, State, More)
        ;   put_assoc(Name/Arity, Known, impure, More), expl_set(purity, State, More), fail
        )
    ;   expl_all_pure([Goal], State, Known, More),
        ( More == Known -> true ; expl_set(purity, State, More) )
    ).

expl_all_pure([], _, Known, Known).
expl_all_pure([Goal|Goals], State, Known0, Known) :-
    nonvar(Goal),
    (   expl_defined(Goal, State)
    ->  functor(Goal, Name, Arity),
        (   get_assoc(Name/Arity, Known0, Verdict)
        ->  Verdict == pure, Known1 = Known0, Next = Goals
        ;   \+ expl_changed(Name/Arity, State),
            put_assoc(Name/Arity, Known0, pure, Known1),
            findall(Body, expl_rule(Goal, _, Body), Next, Goals)
        )
    ;   \+ expl_changes(Goal), \+ expl_acts(Goal), \+ expl_local(Goal),
        Known1 = Known0,
        expl_within(Goal, Inner),
        append(Inner, Goals, Next)
    ),
    expl_all_pure(Next, State, Known1, Known).

% Each rule of Goal's predicate, as it was written.
expl_rule(Goal, Head, Body) :-
    \+ predicate_property(Goal, number_of_rules(0)),
    functor(Goal, Name, Arity),
    functor(Head, Name, Arity),
    clause(Head, Body),
    Body \== true.

% The goals that a builtin calls. One that is not yet known is a variable.
expl_within(Goal, Inner) :-
    Goal =.. [Name|Arguments],
    (   memberchk(Name, [',', ;, ->, *->])
    ->  Inner = Arguments
    ;   Goal = Module:Called
    ->  ( atom(Module), Module \== user -> Inner = [] ; Inner = [Called] )
    ;   Name == (>>), Arguments = [_, _|_]
    ->  ( copy_term_nat(Goal, Copy), expl_means(Copy, Body) -> Inner = [Body] ; Inner = [_] )
    ;   Goal = apply(Closure, Extra)
    ->  Inner = [Applied], ignore((is_list(Extra), expl_extend(Closure, Extra, Applied)))
    ;   expl_template(Goal, Template)
    ->  ( expl_template_calls(Template) -> Inner = [_] ; Inner = [] )
    ;   predicate_property(Goal, meta_predicate(Head))
    ->  Head =.. [_|Kinds], expl_called(Kinds, Arguments, Inner)
    ;   Inner = []
    ).

expl_template(format(Template, _), Template).
expl_template(format(_, Template, _), Template).
expl_template(ansi_format(_, Template, _), Template).
expl_template(format_to_codes(Template, _, _), Template).

% The template may hold ~@, with or without a count.
expl_template_calls(Template) :- \+ ground(Template), !.
expl_template_calls(Template) :-
    catch(text_to_string(Template, Text), error(_, _), fail),
    split_string(Text, "~", "0123456789*:", [_|Directives]),
    member(Directive, Directives),
    sub_string(Directive, Before, _, _, "@"),
    ( Before =:= 0 ; sub_string(Directive, 0, _, _, "`") ),
    !.

expl_called([], [], []).
expl_called([Kind|Kinds], [Argument|Arguments], Goals) :-
    (   integer(Kind)
    ->  length(Extra, Kind), Goals = [Goal|Rest], ignore(expl_extend(Argument, Extra, Goal))
    ;   Kind == (^)
    ->  expl_quantified(Argument, Goal, _, _), Goals = [Goal|Rest]
    ;   Kind == (//)
    ->  Goals = [Goal|Rest], ignore(expl_means(phrase(Argument, _, _), Goal))
    ;   Goals = Rest
    ),
    expl_called(Kinds, Arguments, Rest).

% SWI-Prolog's side of the full tier: orders from the overseer, one goal at a time, and the limits on it.
%
% The files of this folder are loaded as one text, into `user`. A program never names a predicate of SWI-Prolog
% directly: each of its goals is translated first (goals.pl).

:- set_prolog_flag(generate_debug_info, false).
:- set_prolog_flag(optimise, true).
% Naming each library spares SWI-Prolog the reading of its index of all of them.
:- autoload(library(lists), [append/3, flatten/2, max_member/2, member/2, nth0/3]).
:- autoload(library(apply), [exclude/3, foldl/5, foldl/6, include/3, maplist/2, maplist/3, maplist/4, maplist/5]).
:- autoload(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- autoload(library(error), [must_be/2, permission_error/3, type_error/2]).
:- autoload(library(occurs), [sub_term/2]).
:- autoload(library(pairs), [pairs_keys_values/3]).
:- autoload(library(prolog_wrap), [wrap_predicate/4]).
:- dynamic channel/2, stopped/1, plain_operator/3, cell_operator/1, operators_changed/0.

main :-
    set_prolog_flag(optimise, false),
    take_channel,
    forall(current_op(Priority, Type, Name), assertz(plain_operator(Priority, Type, Name))),
    catch(setlocale(ctype, _, 'C.UTF-8'), _, true),
    b_setval(running, false),
    on_signal(int, _, on_stop),
    on_signal(usr1, _, on_count),
    repeat,
    next_order(Order),
    (   catch(obey(Order), Ball, (failed(Ball))) -> fail ; failed(Order) ).

failed(Cause) :- format(atom(Text), "~W", [Cause, [quoted(true), max_depth(12)]]), notify(failed(Text)), flush, halt(2).

% No alias is left for the channel, and so a program has no name for it. What it writes goes to descriptor 2.
take_channel :-
    stream_property(In, alias(user_input)),
    stream_property(Out, alias(user_output)),
    stream_property(Output, alias(user_error)),
    prompt(_, ''),
    forall(member(Stream, [In, Out, Output]), set_stream(Stream, encoding(utf8))),
    forall(member(Stream, [In, Out]), set_stream(Stream, record_position(false))),
    forall(member(Stream, [Out, Output]), set_stream(Stream, buffer(full))),
    open_string("", Nothing),
    set_stream(Nothing, alias(user_input)),
    set_input(Nothing),
    set_stream(Output, alias(user_output)),
    set_output(Output),
    assertz(channel(In, Out)).

message_hook(_, _, _).

portray(Blob) :- blob(Blob, Type), \+ atom(Blob), Blob \== [], format("'<~w>'", [Type]).

notify(Notice) :- channel(_, Out), sig_atomic(write_notice(Out, Notice)).

write_notice(Out, Notice) :-
    write_term(Out, Notice, [quoted(true), ignore_ops(true), attributes(ignore), blobs(portray), module(system)]),
    nl(Out).

flush :- channel(_, Out), flush_output(user_output), flush_output(Out).

next_order(Order) :-
    flush,
    channel(In, _),
    read_term(In, Order, [double_quotes(string), module(system)]),
    (   Order == end_of_file -> halt(0) ; true ).

% Facts in SWI-Prolog's own binary form follow their order, after its line end.
next_block(Term) :-
    channel(In, _),
    get_char(In, _),
    set_stream(In, type(binary)),
    fast_read(In, Term),
    set_stream(In, type(text)),
    set_stream(In, encoding(utf8)).

% ask(+Question, ?Answer): the overseer's answer, which orders may come before.
ask(Question, Answer) :-
    sendable(Question),
    sig_atomic(uncounted((notify(ask(Question)), await(Reply)))),
    (   Reply = reply(Given) -> Answer = Given ; Reply = throw(Ball) -> raise(Ball) ; stop(time) ).

await(Reply) :-
    repeat,
    next_order(Order),
    (   memberchk(Order, [reply(_), throw(_), stop]) -> !, Reply = Order
    ;   catch(obey(Order), Ball, failed(Ball)) -> fail
    ;   failed(Order)
    ).

sendable(Term) :- ( unsendable(Term, What) -> throw(error(representation_error(What), _)) ; true ).

unsendable(Term, acyclic_term) :- \+ acyclic_term(Term), !.
unsendable(Term, dict) :- dicts, sub_term(Dict, Term), is_dict(Dict, Tag), \+ has_text(Dict, Tag), !.

% Whether a dict, once written, is read as the same dict.
has_text(Dict, Tag) :-
    (   var(Tag) -> true
    ;   atom(Tag), format(codes([First|_]), "~q", [Tag]), ( First == 0'\' -> true ; code_type(First, alpha) )
    ),
    \+ ( get_dict(Key, Dict, _), integer(Key), abs(Key) >= 1 << 48 ).

obey(stop).
obey(probe(Sample)) :- fast_term_serialized(Sample, Text), string_codes(Text, Bytes), notify(ready(Bytes)).
obey(builtins(Rows)) :- maplist(assertz, Rows).
obey(syntax(Changes)) :-
    retractall(cell_operator(_)),
    forall(member(op(Priority, Type, Name), Changes), assertz(cell_operator(op(Priority, Type, Name)))),
    reset_operators.
obey(dots) :- ( dots -> true ; assertz(dots) ).
obey(dicts) :- ( dicts -> true ; assertz(dicts) ).
obey(declare(Predicate, Marks)) :- set_marks(Predicate, Marks).
obey(forget(Predicate)) :- forget(Predicate).
obey(unload(Predicate)) :- unload(Predicate).
obey(open(Predicate)) :- open_predicate(Predicate).
obey(block) :- next_block(Facts), add_facts(Facts).
obey(add(Rule, Clause)) :- add_clause(last, Rule, Clause, _).
obey(drop(Fact, Nth)) :- drop_fact(Fact, Nth).
obey(begin(Seed, Steps, Memory)) :-
    set_random(seed(Seed)),
    set_stream(user_output, line_position(0)),
    garbage_collect_if_large,
    set_prolog_flag(stack_limit, Memory),
    set_prolog_flag(table_space, Memory),
    statistics(inferences, Now),
    nb_setval(meter, meter(Now, Steps)).
obey(solve(Template-Goal, Wanted)) :-
    retractall(stopped(_)),
    % A signal throws only within the catch, since leaving it undoes the assignment.
    catch(( b_setval(running, true), run(Template, Goal, Wanted, Normal), b_setval(running, false) ), Ball, true),
    set_output(user_output),
    % A stream that was being written when the goal was stopped throws that once more.
    catch(flush_output, '$stopped', flush_output),
    ending(Ball, Normal, End),
    notify(ended(End)).
obey(finish) :-
    set_prolog_flag(stack_limit, 0x100000000),
    steps(Steps),
    findall(Rule, retract(has_fired(Rule)), Rules),
    findall(Predicate, ( retract(looped(Members)), member(Predicate, Members) ), Tabled),
    drop_tables,
    take_writes(Writes),
    drop_globals,
    (   retract(operators_changed) -> reset_operators ; true ),
    notify(report(Rules, Writes, Tabled, Steps)).

garbage_collect_if_large :- ( statistics(stack, Bytes), Bytes > 1000000 -> garbage_collect, trim_stacks ; true ).

reset_operators :-
    forall(( current_op(Priority, Type, Name), \+ plain_operator(Priority, Type, Name) ), op(0, Type, Name)),
    forall(( plain_operator(Priority, Type, Name), \+ current_op(Priority, Type, Name) ), op(Priority, Type, Name)),
    forall(cell_operator(Goal), catch(Goal, error(_, _), true)).

% The answers that are wanted go out with no wait. Each one after them is asked for.
run(Template, Goal, Wanted, End) :-
    b_setval(ancestors, none),
    b_setval(negated, false),
    b_setval(doubts, doubts(_)),
    Found = found(0),
    (   call_cleanup(solve(Goal), Last = true),
        check_defined(Template),
        sendable(Template),
        count_steps,
        (   Last == true -> End = last(Template)
        ;   flush_output(user_output),
            notify(answer(Template)),
            arg(1, Found, Earlier),
            Count is Earlier + 1,
            nb_setarg(1, Found, Count),
            Count >= Wanted,
            ask(more, _),
            fail
        )
    ->  true
    ;   count_steps, End = exhausted
    ).

ending(_, _, End) :- stopped(Why), !, End = Why.
ending(Ball, End, End) :- var(Ball), !.
ending(Ball, _, memory) :- is_exhaustion(Ball), !.
ending(Ball, _, error(error(representation_error(What), _))) :- unsendable(Ball, What), !.
ending(Ball, _, error(Plain)) :- plain_ball(Ball, Plain).

% A limit is an exception, which no catch/3 of the program's may keep.
stop(Why) :- ( stopped(_) -> true ; assertz(stopped(Why)) ), throw('$stopped').

on_stop(_) :- ( b_getval(running, true) -> stop(time) ; true ).
on_count(_) :- ( b_getval(running, true) -> count_steps ; true ).

steps(Steps) :- nb_getval(meter, meter(Start, _)), statistics(inferences, Now), Steps is max(0, Now - Start).

count_steps :- steps(Steps), nb_getval(meter, meter(_, Most)), ( Steps > Most -> stop(steps) ; true ).

% Loading is not the proof's work.
uncounted(Goal) :-
    steps(Before),
    once(Goal),
    statistics(inferences, Now),
    Start is Now - Before,
    nb_getval(meter, Meter),
    nb_setarg(1, Meter, Start).

is_exhaustion(error(Formal, Context)) :-
    nonvar(Context), nonvar(Formal), ( Formal = resource_error(_) -> true ; is_dict(Context, stack_overflow) ).

recover(Thrown, Ball, Recovery) :-
    (   stopped(Why) -> stop(Why)
    ;   is_exhaustion(Thrown) -> stop(memory)
    ;   plain_ball(Thrown, Ball) -> call(Recovery)
    ;   throw(Thrown)
    ).

% What the program threw is in a wrapper, since SWI-Prolog gives some balls a meaning. The context of one of its
% own errors is kept only where it names a builtin, and not a translated predicate.
plain_ball(Thrown, Ball) :-
    (   Thrown = '$thrown'(Plain) -> true
    ;   Thrown = error(existence_error(matching_rule, Stored), _), renamed('p ', Goal, Stored)
    ->  Plain = error(existence_error(matching_rule, Goal), _)
    ;   Thrown = error(Formal, context(system:Name/Arity, _)), atom(Name), is_culprit(Name, Arity)
    ->  Plain = error(Formal, context(Name/Arity, _))
    ;   Thrown = error(Formal, _) -> Plain = error(Formal, _)
    ;   Plain = Thrown
    ),
    Ball = Plain.

is_culprit(Name, Arity) :- builtin(Name, Arity, _, _, _).
is_culprit(Name, Arity) :- functor(Head, Name, Arity), current_arithmetic_function(Head).

raise(Ball) :- ( var(Ball) -> throw(error(instantiation_error, _)) ; throw('$thrown'(Ball)) ).

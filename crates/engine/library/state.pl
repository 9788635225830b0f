% Counters, fresh atoms and recorded terms, all kept in global variables.

% flag(+Key, -Old, +New): reads a counter, which starts at 0, and sets it to the value of New.
flag(Key, Old, New) :- get_flag(Key, Old), ( atom(New) -> Value = New ; Value is New ), set_flag(Key, Value).

% get_flag(+Key, -Value): reads a counter of flag/3.
get_flag(Key, Value) :-
    global_name('$flag ', Key, Name), ( nb_current(Name, Found) -> Value = Found ; Value = 0 ).

% set_flag(+Key, +Value): sets a counter of flag/3.
set_flag(Key, Value) :- global_name('$flag ', Key, Name), nb_setval(Name, Value).

global_name(Prefix, Key, Name) :-
    (   compound(Key) -> functor(Key, Functor, Arity), atomic_list_concat([Prefix, Functor, /, Arity], Name)
    ;   atom_concat(Prefix, Key, Name)
    ).

% A base's count is Round-Count, and is stale once reset_gensym/0 has started another round.
% gensym(+Base, -Atom): Base followed by the next number, from 1.
gensym(Base, Atom) :-
    get_flag('$gensym', Round),
    global_name('$gensym ', Base, Name),
    (   nb_current(Name, Round-Last) -> Count is Last+1 ; Count = 1 ),
    nb_setval(Name, Round-Count),
    atom_concat(Base, Count, Atom).

% reset_gensym: starts counting again.
reset_gensym :- flag('$gensym', Round, Round+1).

% reset_gensym(+Base): starts counting again.
reset_gensym(Base) :- global_name('$gensym ', Base, Name), nb_setval(Name, none).

% recorda(+Key, +Term): records a term first under Key.
recorda(Key, Term) :- recorda(Key, Term, _).

% recordz(+Key, +Term): records a term last under Key.
recordz(Key, Term) :- recordz(Key, Term, _).

% recorda(+Key, +Term, -Reference): as recorda/2 and recordz/2, with a reference for erase/1.
recorda(Key, Term, Reference) :- record_at(1, -1, Key, Term, Reference).

% recordz(+Key, +Term, -Reference): as recorda/2 and recordz/2, with a reference for erase/1.
recordz(Key, Term, Reference) :- record_at(2, 1, Key, Term, Reference).

% A key has a range of places, and each place a global variable, whose name is the record's reference.
record_at(End, Step, Key, Term, Reference) :-
    must_be(var, Reference),
    global_name('$record ', Key, Name),
    (   nb_current(Name, Range) -> true ; add_record_key(Key), nb_setval(Name, 1-0), nb_getval(Name, Range) ),
    arg(End, Range, Last),
    Place is Last+Step,
    Range = Low-High,
    (   End =:= 1 -> nb_setval(Name, Place-High) ; nb_setval(Name, Low-Place) ),
    atomic_list_concat([Place, Name], Reference),
    record_key(Key, General),
    nb_setval(Reference, record(General, Term)).

record_key(Key, General) :- ( compound(Key) -> same_functor(Key, General) ; General = Key ).

add_record_key(Key) :-
    record_key(Key, General),
    (   nb_current('$record keys', Old) -> append(Old, [General], Keys) ; Keys = [General] ),
    nb_setval('$record keys', Keys).

% recorded(?Key, ?Term): Term is recorded under Key.
recorded(Key, Term) :- recorded(Key, Term, _).

% recorded(?Key, ?Term, ?Reference): Term is recorded under Key.
recorded(Key, Term, Reference) :-
    (   nonvar(Reference) -> true
    ;   (   var(Key) -> nb_current('$record keys', Keys), member(Known, Keys) ; Known = Key ),
        global_name('$record ', Known, Name),
        nb_current(Name, Low-High),
        between(Low, High, Place),
        atomic_list_concat([Place, Name], Reference)
    ),
    nb_current(Reference, Record),
    copy_term(Record, record(Key, Term)).

% erase(+Reference): removes a recorded term.
erase(Reference) :-
    (   nb_current(Reference, record(_, _)) -> nb_setval(Reference, erased)
    ;   existence_error(db_reference, Reference)
    ).

% statistics(+Key, -Value): inferences counts the steps so far. cputime, runtime, walltime and real_time
% follow get_time/1.
statistics(Key, Value) :-
    must_be(atom, Key),
    (   Key == inferences -> '$steps'(Value)
    ;   memberchk(Key, [cputime, process_cputime]) -> elapsed(Value)
    ;   memberchk(Key-Unit, [runtime-1000, walltime-1000, real_time-1])
    ->  elapsed(Seconds),
        Total is truncate(Seconds*Unit),
        atom_concat('$statistics ', Key, Name),
        flag(Name, Before, Total),
        Since is Total-Before,
        Value = [Total, Since]
    ;   domain_error(key, Key)
    ).

% Seconds since the request first asked.
elapsed(Seconds) :-
    get_time(Now),
    (   nb_current('$started', Start) -> true ; Start = Now, nb_setval('$started', Now) ),
    Seconds is Now-Start.

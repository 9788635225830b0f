% Dates and times. A stamp is seconds since 1970, an offset is seconds west of Greenwich.
% Local time is UTC.

% stamp_date_time(+Stamp, -DateTime, +Zone): the date/9 of a time, in 'UTC', local (also UTC) or seconds west
% of Greenwich.
stamp_date_time(Stamp, date(Year, Month, Day, Hour, Minute, Second, Offset, Name, Summer), Zone) :-
    must_be(number, Stamp),
    (   var(Zone), nonvar(Name) -> Zone = Name ; true ),
    zone(Zone, Offset, Name, Summer),
    Whole is floor(Stamp)-Offset,
    divmod(Whole, 86400, Days, InDay),
    '$date_of_day'(Days, Year, Month, Day),
    Hour is InDay//3600,
    Minute is InDay//60 mod 60,
    Second is float(InDay mod 60 + (Stamp-floor(Stamp))).

zone(Zone, Offset, Name, Summer) :-
    (   var(Zone) -> instantiation_error(Zone)
    ;   Zone == local -> Offset = 0, Name = 'UTC', Summer = false
    ;   Zone == 'UTC' -> Offset = 0, Name = 'UTC', Summer = (-)
    ;   integer(Zone) -> Offset = Zone, Name = (-), Summer = (-)
    ;   type_error(timezone, Zone)
    ).

% date_time_stamp(+DateTime, -Stamp): the time of a date/9 or date/3, whose fields may overflow.
date_time_stamp(Date, Stamp) :-
    full_date(Date, date(Year, Month, Day, Hour, Minute, Second, Offset, _, _)),
    day_number(Year, Month, Day, Days),
    Stamp is float(Days*86400 + Hour*3600 + Minute*60 + Offset) + Second.

% The date/9, with defaults bound to what was left open.
full_date(Date, Full) :-
    (   var(Date) -> instantiation_error(Date)
    ;   Date = date(Y, M, D) -> Full = date(Y, M, D, _, _, _, _, _, _)
    ;   functor(Date, date, 9) -> Full = Date
    ;   type_error(time, Date)
    ),
    Full =.. [date, _|Fields],
    (   arg(7, Full, Offset), nonvar(Offset), Offset \== 0 -> Name = (-) ; Name = 'UTC' ),
    with_defaults(Fields, [1, 1, 0, 0, 0.0, 0, Name, false]).

with_defaults([], []).
with_defaults([Field|Fields], [Default|Defaults]) :-
    (   var(Field) -> Field = Default ; true ),
    with_defaults(Fields, Defaults).

% Days since 1970. The month and the day may run over.
day_number(Year, Month, Day, Days) :-
    must_be(list(integer), [Year, Month, Day]),
    Y is Year + (Month-1) div 12,
    M is (Month-1) mod 12 + 1,
    '$first_of_month'(Y, M, First),
    Days is First+Day-1.

% date_time_value(?Key, +DateTime, ?Value): a field of a date/9: year, month, date, time and so on.
date_time_value(Key, date(Y, M, D, H, Mi, S, Offset, Name, Summer), Value) :-
    Fields = [ year-Y, month-M, day-D, hour-H, minute-Mi, second-S, utc_offset-Offset, time_zone-Name,
               daylight_saving-Summer, date-date(Y, M, D), time-time(H, Mi, S) ],
    (   var(Key) -> member(Key-Field, Fields) ; memberchk(Key-Field, Fields) ),
    Field \== (-),
    Value = Field.

% day_of_the_week(+Date, -Day): from 1 for Monday to 7 for Sunday.
day_of_the_week(date(Year, Month, Day), Weekday) :-
    day_number(Year, Month, Day, Days),
    Weekday is (Days+3) mod 7 + 1.

% day_of_the_year(+Date, -Day): from 1 for the first of January.
day_of_the_year(date(Year, Month, Day), Ordinal) :-
    day_number(Year, Month, Day, Days),
    day_number(Year, 1, 0, Before),
    Ordinal is Days-Before.

% format_time(+Sink, +Format, +Time, +Locale): writes a stamp or a date by strftime directives, to atom(A),
% string(S), codes(C) or chars(C).
format_time(Sink, Format, Time, _Locale) :- format_time(Sink, Format, Time).

% format_time(+Sink, +Format, +Time): writes a stamp or a date by strftime directives, to atom(A), string(S),
% codes(C) or chars(C).
format_time(Sink, Format, Time) :-
    (   number(Time) -> Stamp = Time, Offset = 0, Name = 'UTC'
    ;   copy_term(Time, Date), full_date(Date, Full), date_time_stamp(Full, Stamp),
        arg(7, Full, Offset), arg(8, Full, Name)
    ),
    Seconds is floor(Stamp),
    Microseconds is min(999999, round((Stamp-Seconds)*1000000)),
    text_to_string(Format, Template),
    '$format_time'(Template, Seconds, Microseconds, Offset, Name, Text),
    format(Sink, '~w', [Text]).

% parse_time(+Text, -Stamp): reads an iso_8601 or rfc_1123 time.
parse_time(Text, Stamp) :- parse_time(Text, _, Stamp).

% parse_time(+Text, ?Format, -Stamp): reads an iso_8601 or rfc_1123 time.
parse_time(Text, Format, Stamp) :-
    string_codes(Text, Codes),
    written_time(Format, Date, Codes, []),
    !,
    date_time_stamp(Date, Stamp).

written_time(iso_8601, date(Year, Month, Day, H, M, S, Offset, _, _)) -->
    ( "-" -> field(4, 0, 9999, Before), { Year is -Before } ; field(4, 0, 9999, Year) ),
    iso_day(Year, Month, Day),
    ( ( "T" ; " " ) -> clock(H, M, S), utc_offset(Offset) ; [] ).
written_time(rfc_1123, date(Year, Month, Day, H, M, S, Offset, _, _)) -->
    short_name(['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'], _), ",", whites,
    integer(Day), whites,
    short_name(['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'], Month),
    whites,
    field(4, 0, 9999, Year), whites,
    clock(H, M, S), whites,
    ( "GMT" -> [] ; utc_offset(Offset) ).

iso_day(_, Month, Day) --> maybe_code(0'-), field(2, 1, 12, Month), maybe_code(0'-), field(2, 1, 31, Day).
iso_day(_, 1, Day) --> maybe_code(0'-), field(3, 1, 366, Day).
iso_day(_, Month, 1) --> "-", field(2, 1, 12, Month).
iso_day(Year, 1, Day) -->
    maybe_code(0'-), "W", field(2, 1, 53, Week),
    ( maybe_code(0'-), field(1, 1, 7, Weekday) -> [] ; { Weekday = 1 } ),
    { day_of_the_week(date(Year, 1, 4), Fourth), Day is 4-Fourth + (Week-1)*7 + Weekday }.

clock(Hour, Minute, Second) -->
    field(2, 0, 24, Hour),
    (   maybe_code(0':), field(2, 0, 59, Minute)
    ->  ( maybe_code(0':), field(2, 0, 60, Whole) -> decimals(Fraction), { Second is Whole+Fraction } ; [] )
    ;   []
    ).

decimals(Fraction) -->
    (   ( "." ; "," ), some_digits(Codes, []) -> { number_codes(Fraction, [0'0, 0'.|Codes]) }
    ;   { Fraction = 0 }
    ).

utc_offset(Offset) -->
    (   ( "+", { Sign = -1 } ; "-", { Sign = 1 } )
    ->  field(2, 0, 23, Hours),
        ( maybe_code(0':), field(2, 0, 59, Minutes) -> [] ; { Minutes = 0 } ),
        { Offset is Sign*(Hours*3600 + Minutes*60) }
    ;   maybe_code(0'Z)
    ).

field(Width, Low, High, Value) -->
    { length(Codes, Width) },
    digits(Codes),
    { number_codes(Value, Codes), between(Low, High, Value) }.

maybe_code(Code) --> ( [Code] -> [] ; [] ).

short_name(Names, Place) --> [A, B, C], { atom_codes(Name, [A, B, C]), nth1(Place, Names, Name) }.

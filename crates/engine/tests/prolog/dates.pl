% Dates and times.

det(stamp_date_time(0, D, 'UTC'), D, date(1970,1,1,0,0,0.0,0,'UTC',-)).
det(stamp_date_time(1709210096.5, D, 0), D, date(2024,2,29,12,34,56.5,0,-,-)).
det(stamp_date_time(-1.25, D, -3600), D, date(1970,1,1,0,59,58.75,-3600,-,-)).
det(date_time_stamp(date(2024, 2, 29, 12, 34, 56.5, 0, -, -), S), S, 1709210096.5).
det(date_time_stamp(date(2020, 14, 35, 25, 0, 0, 3600, -, -), S), S, 1615168800.0).
det(date_time_stamp(date(1900, 0, -3, 0, 0, 0, 0, -, -), S), S, -2212012800.0).
throws(date_time_stamp(today, _), type_error(time,today)).
gives(date_time_value(K, date(2020, 1, 2, 3, 4, 5.0, 0, -, -), V),
    [K,V], [[year,2020],[month,1],[day,2],[hour,3],[minute,4],[second,5.0],[utc_offset,0],
    [date,date(2020,1,2)],[time,time(3,4,5.0)]]).
det(day_of_the_week(date(2024, 2, 29), D), D, 4).
det(day_of_the_week(date(1969, 12, 28), D), D, 7).
det(day_of_the_year(date(2024, 12, 31), D), D, 366).
det(parse_time('2020-01-02T03:04:05Z', F, S), [F,S], [iso_8601,1577934245.0]).
det(parse_time("2020-01-02 03:04:05.5+01:00", S), S, 1577930645.5).
det(parse_time('20200102T0304-0530', S), S, 1577954040.0).
det(parse_time('2020-01-02', S), S, 1577923200.0).
det(parse_time('2020-W05-3', S), S, 1580256000.0).
det(parse_time('2020-035', S), S, 1580774400.0).
det(parse_time('Fri, 08 Dec 2006 15:29:44 GMT', F, S), [F,S], [rfc_1123,1165591784.0]).
fails(parse_time('2020-13-45', _)).
fails(parse_time(soon, _)).
det((stamp_date_time(1000000.25, _D, 'UTC'), format_time(atom(A),
    '%a %A %b %B %C %d %D %e %f %3f %F %G %H %I %j', _D)),
    A, 'Mon Monday Jan January 19 12 01/12/70 12 250000 250 1970-01-12 1970 13 01 012').
det((stamp_date_time(1000000.25, D, 'UTC'), format_time(atom(A),
    '%m %M %p %R %S %T %u %U %V %w %y %Y %z %:z %Z %%', D)),
    A, '01 46 PM 13:46 40 13:46:40 1 02 03 1 70 1970 +0000 +00:00 UTC %').
det((stamp_date_time(0, D, -19800), format_time(string(S), '%FT%T%:z', D)),
    S, "1970-01-01T05:30:00+05:30").
det(format_time(atom(A), '%d %b %Y', date(2020, 1, 2)), A, '02 Jan 2020').

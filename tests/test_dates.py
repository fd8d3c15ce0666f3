from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sktopic._data.covariates import has_written_dates, to_dates

SPELLINGS = {
    "2024-01-31": ["2024-01-31", "2024/1/31", "2024.01.31", "2024年1月31日", " 31/01/2024 "],
    "2024-01-30": ["1/30/24", "30.01.2024", "30.01.24", "30-01-2024", "30. 1. 2024"],
    "2024-02-01": ["01.02.2024", "2024-02", "02/2024", "February 2024", "1er février 2024"],
    "2024-01-05": ["Jan 5, 2024", "5 January 2024", "05-Jan-24", "Friday, January 5th, 2024"],
    "2024-03-05": ["5. März 2024", "5 de marzo de 2024", "5 марта 2024 г.", "2024 Mar 5"],
    "2024-03-14 21:00": [
        "2024-03-14T21:00:00.123Z",
        "2024-03-15T02:30:00+05:30",
        "2024-03-14 13:00:00-0800",
        "2024-03-14 21:00:00 UTC",
        "2024/03/14 10:00:00 PM GMT+1",
        "2024/03/14 4:00:00 p.m. GMT-5",
        "Thu Mar 14 21:00:00 +0000 2024",
        "Thu Mar 14 21:00:00 PDT 2024",
        "Thu, 14 Mar 2024 22:00:00 +0100",
        "3/14/2024 9:00\u202fPM",
        "14.03.2024, 21:00 Uhr",
        "March 14, 2024 at 9:00 PM",
    ],
    "2024-04-01": ["Apr-24", "01APR2024", "Montag, 1. April 2024", "lundi 1 avril 2024"],
    "2024-04-02 15:00": [
        "2024/04/02 3:00:00 nachm. MEZ",
        "April 2, 2024 at 3pm",
        "02APR2024:15:00",
    ],
    "2024-03-14 00:05": ["3/14/24 12:05 AM"],
}


@pytest.mark.parametrize(("date", "cell"), [(d, c) for d in SPELLINGS for c in SPELLINGS[d]])
def test_spellings(date, cell):
    column = pd.Series([cell, None])
    assert has_written_dates(column)
    assert to_dates(column)[0].tolist() == [pd.Timestamp(date), pd.NaT]


@pytest.mark.parametrize(
    "cells",
    [
        ["May", "June"],
        ["10-12", "13-15"],
        ["1.2.10", "1.3.11"],
        ["2010-11", "2011-12", "2012-13"],
        ["2024", "2025"],
        ["2024.1", "2024.2"],
        ["10:30", "11:00"],
        ["0001-01", "0002-01"],
        [["a"], "b"],
    ],
)
def test_what_only_resembles_dates(cells):
    assert not has_written_dates(pd.Series(cells))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/03/2024"], "cannot be told apart in 'sent'.*'01/02/2024'"),
        (["13/01/2024", "01/14/2024"], "day first in '13/01/2024'.*month first in '01/14/2024'"),
        (["2024-02-28", "2024-02-29", "2024-02-30"], "has '2024-02-30'. Mend"),
    ],
)
def test_refusals(cells, message):
    with pytest.raises(ValueError, match=message):
        to_dates(pd.Series(cells, name="sent"))


def test_a_workbook_may_mix_dates_and_text():
    column = pd.Series([datetime(2024, 1, 2), "31/01/2024"])
    assert has_written_dates(column)
    assert to_dates(column)[0].dt.day.tolist() == [2, 31]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)), max_size=5),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%b %d, %Y", "%a %d %B %Y"]),
    st.sampled_from([" %H:%M:%S", " %I:%M:%S %p"]),
)
def test_whatever_strftime_writes_comes_back(dates, day, time):
    dates = [date.replace(microsecond=0) for date in [*dates, datetime(2024, 1, 31)]]
    assert to_dates(pd.Series([date.strftime(day + time) for date in dates]))[0].tolist() == dates

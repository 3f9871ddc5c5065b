description: One row for each day.
source: {calendar: {from: 2010-01-01, to: 2035-12-31}}

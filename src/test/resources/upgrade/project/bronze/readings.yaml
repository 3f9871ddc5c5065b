source: {file: readings.csv}
extract: {cursor: taken_on}
write: window
columns: {taken_on: date, level: int}

"""Who is who, for the whole course.

`names` compares names, `tables` reads spreadsheets, and `roster` turns their rows into members. `directory` is the one
table of people that all of them are looked up in, and `register` keeps what it is made from.
"""

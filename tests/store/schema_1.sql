-- A dump of a store that Greenroom wrote at schema 1. Never change it.
CREATE TABLE seeds (sha256 TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE receipts (id TEXT PRIMARY KEY, created TEXT NOT NULL, verdict TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE runs (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL UNIQUE,
        scenario TEXT,
        workflow TEXT NOT NULL,
        workflow_version TEXT,
        started REAL NOT NULL,
        verdict TEXT,
        receipt TEXT REFERENCES receipts,
        seed TEXT REFERENCES seeds
    );
CREATE TABLE entries (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        seq INTEGER NOT NULL,
        at REAL NOT NULL,
        wall REAL NOT NULL,
        kind TEXT NOT NULL,
        service TEXT,
        cause INTEGER,
        data BLOB,
        PRIMARY KEY (run, seq)
    );
CREATE TABLE cases (
        run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        seq INTEGER NOT NULL,
        key TEXT,
        via TEXT NOT NULL,
        candidates BLOB,
        PRIMARY KEY (run, seq)
    ) WITHOUT ROWID;
CREATE INDEX cases_by_key ON cases (key, run, seq);
INSERT INTO seeds VALUES ('d99cc403f045507c55db77d8ce80cc635aa38db63d4fd22ae3b36c36f3f226f1', CAST('{"salt":"s"}' AS BLOB));
INSERT INTO receipts VALUES ('r', '2026-12-25T10:00:00Z', 'held', CAST('{"id":"r","created":"2026-12-25T10:00:00Z","verdict":"held","runs":[{"id":"run 2"}]}' AS BLOB));
INSERT INTO runs VALUES (1, 'run 2', 'scenario of run 2', 'refunds', '1.10', 1700000000.999, 'held', 'r', 'd99cc403f045507c55db77d8ce80cc635aa38db63d4fd22ae3b36c36f3f226f1');
INSERT INTO runs VALUES (2, 'run 1', 'scenario of run 1', 'refunds', '1.10', 1700000000.999, NULL, NULL, 'd99cc403f045507c55db77d8ce80cc635aa38db63d4fd22ae3b36c36f3f226f1');
INSERT INTO entries VALUES (1, 0, 0.0, 0.0, 'seed', NULL, NULL, NULL);
INSERT INTO entries VALUES (1, 1, 0.0, 0.0, 'effect', 'slack', NULL, CAST('{"name":"credit.issued","record":"stripe/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (1, 2, 0.0, 0.0, 'call', 'slack', NULL, CAST('{"name":"refund.issued","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (1, 3, 0.0, -4.0, 'change', NULL, NULL, CAST('{"name":"credit.issued","record":"slack/m/\u0000é"}' AS BLOB));
INSERT INTO entries VALUES (1, 4, 0.0, 0.0, 'checkpoint', 'stripe', NULL, CAST('{"name":"refund.issued","record":"stripe/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (1, 5, 0.0, -3.0, 'checkpoint', 'stripe', NULL, CAST('{"name":"mail.sent","record":"stripe/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (1, 6, 0.0, 1.0, 'change', 'slack', NULL, CAST('{"name":"credit.issued","record":"stripe/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (1, 7, 0.0, -3.0, 'call', 'stripe', NULL, CAST('{"name":"mail.sent","record":"slack/m/\u0000é"}' AS BLOB));
INSERT INTO entries VALUES (1, 8, 0.0, 1.0, 'checkpoint', 'slack', NULL, CAST('{"name":"mail.sent","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (1, 9, 0.0, 1.0, 'effect', NULL, NULL, CAST('{"name":"credit.issued","record":"slack/m/\u0000é"}' AS BLOB));
INSERT INTO entries VALUES (1, 10, 0.0, -2.0, 'effect', 'slack', NULL, CAST('{"name":"refund.issued","record":"slack/m/\u0000é"}' AS BLOB));
INSERT INTO entries VALUES (1, 11, 0.0, 2.0, 'effect', 'stripe', NULL, CAST('{"name":"mail.sent","record":"slack/m/\u0000é"}' AS BLOB));
INSERT INTO entries VALUES (1, 12, 0.0, 2.0, 'effect', 'slack', NULL, CAST('{"name":"mail.sent","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (1, 13, 0.0, -2.0, 'checkpoint', NULL, NULL, CAST('{"name":"refund.issued","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (1, 14, 0.0, 2.0, 'change', 'stripe', NULL, CAST('{"name":"refund.issued","record":"slack/m/\u0000é"}' AS BLOB));
INSERT INTO entries VALUES (1, 15, 0.0, -1.0, 'checkpoint', 'slack', NULL, CAST('{"name":"mail.sent","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 0, 0.0, 10.0, 'seed', NULL, NULL, NULL);
INSERT INTO entries VALUES (2, 1, 0.0, 13.0, 'checkpoint', 'stripe', NULL, CAST('{"name":"credit.issued","record":"slack/m/\u0000é"}' AS BLOB));
INSERT INTO entries VALUES (2, 2, 0.0, 12.0, 'effect', NULL, NULL, CAST('{"name":"refund.issued","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 3, 0.0, 15.0, 'effect', 'slack', NULL, CAST('{"name":"credit.issued","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 4, 0.0, 18.0, 'change', NULL, NULL, CAST('{"name":"mail.sent","record":"stripe/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 5, 0.0, 25.0, 'call', NULL, NULL, CAST('{"name":"mail.sent","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 6, 0.0, 28.0, 'effect', 'stripe', NULL, CAST('{"name":"credit.issued","record":"stripe/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 7, 0.0, 31.0, 'call', 'stripe', NULL, CAST('{"name":"credit.issued","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 8, 0.0, 34.0, 'effect', 'slack', NULL, CAST('{"name":"mail.sent","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 9, 0.0, 33.0, 'call', 'slack', NULL, CAST('{"name":"credit.issued","record":"stripe/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 10, 0.0, 36.0, 'call', 'slack', NULL, CAST('{"name":"refund.issued","record":"square/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 11, 0.0, 39.0, 'call', 'slack', NULL, CAST('{"name":"refund.issued","record":"stripe/refund/1"}' AS BLOB));
INSERT INTO entries VALUES (2, 12, 0.0, 46.0, 'checkpoint', NULL, NULL, CAST('{"name":"credit.issued","record":"slack/m/\u0000é"}' AS BLOB));
INSERT INTO entries VALUES (2, 13, 0.0, 45.0, 'call', 'slack', NULL, CAST('{"name":"refund.issued","record":"slack/m/\u0000é"}' AS BLOB));
INSERT INTO entries VALUES (2, 14, 0.0, 48.0, 'effect', 'stripe', NULL, CAST('{"name":"refund.issued","record":"slack/m/\u0000é"}' AS BLOB));
INSERT INTO entries VALUES (2, 15, 0.0, 55.0, 'effect', 'slack', NULL, CAST('{"name":"refund.issued","record":"stripe/refund/1"}' AS BLOB));
INSERT INTO cases VALUES (1, 1, 'a' || char(0) || 'b', 'named', NULL);
INSERT INTO cases VALUES (1, 3, 'a', 'named', NULL);
INSERT INTO cases VALUES (1, 4, 'a' || char(0) || 'b', 'named', NULL);
INSERT INTO cases VALUES (1, 5, 'a' || char(0) || 'b', 'named', NULL);
INSERT INTO cases VALUES (1, 7, 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk', 'named', NULL);
INSERT INTO cases VALUES (1, 8, 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk', 'named', NULL);
INSERT INTO cases VALUES (1, 10, 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk', 'named', NULL);
INSERT INTO cases VALUES (1, 11, NULL, 'ambiguous', CAST('["a","a\u0000"]' AS BLOB));
INSERT INTO cases VALUES (1, 13, 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk', 'named', NULL);
INSERT INTO cases VALUES (1, 14, 'a', 'named', NULL);
INSERT INTO cases VALUES (1, 15, 'a' || char(0) || 'b', 'named', NULL);
INSERT INTO cases VALUES (2, 1, 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk', 'named', NULL);
INSERT INTO cases VALUES (2, 2, 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk', 'named', NULL);
INSERT INTO cases VALUES (2, 3, 'a', 'named', NULL);
INSERT INTO cases VALUES (2, 4, 'a', 'named', NULL);
INSERT INTO cases VALUES (2, 5, NULL, 'ambiguous', CAST('["a","a\u0000"]' AS BLOB));
INSERT INTO cases VALUES (2, 6, NULL, 'ambiguous', CAST('["a","a\u0000"]' AS BLOB));
INSERT INTO cases VALUES (2, 7, 'a', 'named', NULL);
INSERT INTO cases VALUES (2, 8, 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk', 'named', NULL);
INSERT INTO cases VALUES (2, 9, 'a' || char(0) || 'b', 'named', NULL);
INSERT INTO cases VALUES (2, 10, 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk', 'named', NULL);
INSERT INTO cases VALUES (2, 12, 'a' || char(0) || 'b', 'named', NULL);
INSERT INTO cases VALUES (2, 13, 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk', 'named', NULL);
INSERT INTO cases VALUES (2, 15, 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk', 'named', NULL);
PRAGMA user_version = 1;

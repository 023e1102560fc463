-- The ERP of a small factory that makes centrifugal pumps.

CREATE TABLE material (
    code         text PRIMARY KEY,
    name         text NOT NULL,
    kind         text NOT NULL CHECK (kind IN ('bought', 'made')),
    unit_cost    numeric(10, 2) NOT NULL,
    safety_stock integer NOT NULL
);

CREATE TABLE work_order (
    wo_no         text PRIMARY KEY,
    material_code text NOT NULL REFERENCES material,
    qty_planned   integer NOT NULL,
    due_on        date NOT NULL,
    status        text NOT NULL CHECK (status IN ('planned', 'released', 'closed'))
);

CREATE TABLE stock_move (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    material_code text NOT NULL REFERENCES material,
    qty           integer NOT NULL,
    reason        text NOT NULL,
    updated_at    timestamp NOT NULL DEFAULT localtimestamp(0)
);
CREATE INDEX ON stock_move (updated_at);

INSERT INTO material VALUES
    ('CAS-050', 'Casing DN50, cast iron',        'bought',  84.00,  40),
    ('CAS-080', 'Casing DN80, cast iron',        'bought', 131.50,  30),
    ('IMP-160', 'Impeller 160 mm, bronze',       'bought',  57.20,  60),
    ('SHA-024', 'Shaft 24 mm, stainless',        'bought',  22.75,  80),
    ('BRG-620', 'Ball bearing 6205',             'bought',   4.10, 200),
    ('SEA-024', 'Mechanical seal 24 mm',         'bought',  18.90, 100),
    ('BLT-M10', 'Hex bolt M10 x 40',             'bought',   0.12, 500),
    ('MOT-022', 'Motor 2.2 kW',                  'bought', 212.00,  20),
    ('PMP-050', 'Centrifugal pump DN50, 2.2 kW', 'made',   498.00,  10),
    ('PMP-080', 'Centrifugal pump DN80, 2.2 kW', 'made',   566.00,  10);

-- Two orders a day: the past ones closed, this week's released, the rest planned.
INSERT INTO work_order
SELECT 'WO-' || (1000 + n),
       CASE WHEN n % 3 = 0 THEN 'PMP-080' ELSE 'PMP-050' END,
       10 + 5 * (n * 7 % 6),
       current_date + (n - 200) / 2,
       CASE WHEN n < 200 THEN 'closed' WHEN n < 212 THEN 'released' ELSE 'planned' END
FROM generate_series(1, 240) n;

-- An opening balance, then a receipt each morning that the day's issue uses up.
INSERT INTO stock_move (material_code, qty, reason, updated_at)
SELECT code, safety_stock * 2, 'opening balance', current_date - 101 FROM material;

INSERT INTO stock_move (material_code, qty, reason, updated_at)
SELECT code, sign * (safety_stock / 5 + days % 7), reason, current_date - days + at
FROM generate_series(100, 1, -1) days,
     material,
     (VALUES (1, 'receipt', time '07:30'), (-1, 'issue', time '14:00')) move (sign, reason, at)
ORDER BY 4, 1;

-- All that Culvert's account needs.
CREATE ROLE reader LOGIN PASSWORD :'password';
GRANT SELECT ON material, work_order, stock_move TO reader;

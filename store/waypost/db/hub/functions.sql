-- A project's functions. A writer has no right to change a table: it may only call those marked
-- SECURITY DEFINER. Each is one statement from the client's side, so a client that stalls holds no lock.
-- Names in braces are filled in by schema.py.

CREATE FUNCTION {schema}.ms_until(moment timestamptz) RETURNS bigint LANGUAGE sql AS $$
  SELECT floor(extract(epoch FROM moment - clock_timestamp()) * 1000)::bigint
$$;

CREATE FUNCTION {schema}.in_ms(ms bigint) RETURNS timestamptz LANGUAGE sql AS $$
  SELECT clock_timestamp() + ms * interval '1 millisecond'
$$;

-- Every call checks the version, since the hub may be upgraded under an open connection.
CREATE FUNCTION {schema}.expect(known bigint, place text) RETURNS void LANGUAGE plpgsql STABLE {path} AS $$
BEGIN
  IF (SELECT version FROM project) > known THEN
    RAISE 'newer hub' USING ERRCODE = 'WP001';
  END IF;
  IF place <> '' AND NOT EXISTS (
    SELECT FROM events WHERE seq = split_part(place, ':', 1)::bigint AND mark = split_part(place, ':', 2)
  ) THEN
    RAISE 'rewound hub' USING ERRCODE = 'WP002';
  END IF;
END $$;

-- A field's value as a redaction leaves it. This is prose.blanked, and a test keeps the two alike.
CREATE FUNCTION {schema}.blanked(field text, value json, depth int) RETURNS text
LANGUAGE plpgsql IMMUTABLE {path} AS $$
DECLARE
  name text := split_part(field, '/', 1);
  shape text := json_typeof(value);
BEGIN
  RETURN CASE
    WHEN name = ANY ({kept}) OR (name = ANY ({structure}) AND shape = 'string') THEN value::text
    WHEN name = 'state' AND shape = 'object' AND depth < {deepest} THEN (
      SELECT '{' || coalesce(string_agg(to_json(k) || ':' || blanked(k, v, depth + 1), ',' ORDER BY n), '') || '}'
      FROM json_each(value) WITH ORDINALITY AS inside (k, v, n))
    WHEN shape IN ('array', 'object') AND name <> field THEN 'null'
    WHEN shape = 'array' THEN '[]'
    WHEN shape = 'object' THEN '{}'
    WHEN shape = 'string' AND value::text <> '""' THEN {blank}
    ELSE value::text
  END;
END $$;

-- The line less the text that the redaction names. Edits that carry that text on are named by the
-- follow-up redactions that replicas write.
CREATE FUNCTION {schema}.redacted(line text, redaction_line text) RETURNS text LANGUAGE plpgsql {path} AS $$
DECLARE
  nul text := E'\\u0000';  -- PostgreSQL cannot read JSON that has one, so another text stands in for it
  stand_in text := E'\\u0001' || gen_random_uuid();
  event json;
  redaction json;
  named jsonb;
  fields text;
BEGIN
  event := replace(line, nul, stand_in);
  redaction := replace(redaction_line, nul, stand_in);
  IF (redaction->'fields'->>'redacted', json_typeof(redaction->'fields'->'redacted'),
      redaction->>'kind', redaction->>'record')
    IS DISTINCT FROM ('true', 'boolean', event->>'kind', event->>'record')
  THEN
    RETURN line;
  ELSIF json_typeof(redaction->'blanks') = 'object' THEN
    named := coalesce(
      redaction->'blanks'->(event->>'id'),
      CASE WHEN event->>'actor_kind' = 'import' AND event->>'id' <> redaction->>'id'
        AND NOT coalesce((event->'after')::jsonb ? (redaction->>'id'), false)
      THEN redaction->'blanks'->'import' END);
  ELSIF ((event->>'clock')::numeric, event->>'id' COLLATE "C")
    < ((redaction->>'clock')::numeric, redaction->>'id')
  THEN  -- from 0.1.0, which meant every earlier event
    named := (SELECT jsonb_agg(k) FROM json_object_keys(event->'fields') AS k);
  END IF;
  IF coalesce(jsonb_typeof(named), '') NOT IN ('array', 'object') THEN
    RETURN line;
  END IF;
  SELECT string_agg(to_json(k) || ':' || CASE WHEN named ? k THEN blanked(k, v, 0) ELSE v::text END, ',' ORDER BY n)
  INTO fields FROM json_each(event->'fields') WITH ORDINALITY AS one (k, v, n);
  RETURN replace((
    SELECT '{' || string_agg(
      to_json(k) || ':' || CASE k WHEN 'fields' THEN '{' || coalesce(fields, '') || '}' ELSE v::text END,
      ',' ORDER BY n) || '}'
    FROM json_each(event) WITH ORDINALITY AS one (k, v, n)), stand_in, nul);
EXCEPTION WHEN data_exception OR program_limit_exceeded THEN
  RETURN line;  -- one of the two is malformed, and no replica will take it either
END $$;

-- A serial column would be no cursor, since commits land out of order. The project's lock keeps them in it.
CREATE FUNCTION {schema}.send(
  known bigint, ids text[], kinds text[], records text[], tasks text[], redactions boolean[],
  lines text, separator text
) RETURNS text LANGUAGE plpgsql SECURITY DEFINER {path} {by_index} AS $$
DECLARE
  before bigint;
  added bigint;
  pair record;
  blanked_line text;
BEGIN
  SELECT last_seq INTO before FROM project FOR UPDATE;
  PERFORM expect(known, '');
  INSERT INTO events (seq, id, kind, record, task, is_redaction, line)
  SELECT before + row_number() OVER (ORDER BY n), id, kind, record, task, is_redaction, line
  FROM unnest(ids, kinds, records, tasks, redactions, string_to_array(lines, separator))
    WITH ORDINALITY AS sent (id, kind, record, task, is_redaction, line, n)
  WHERE (SELECT seq FROM events WHERE id = sent.id) IS NULL;
  GET DIAGNOSTICS added = ROW_COUNT;
  IF added > 0 THEN
    UPDATE project SET last_seq = before + added;
    -- A redaction may arrive before or after the events that it names.
    FOR pair IN
      SELECT other.seq AS target, new.seq AS redaction FROM events new
      JOIN events other ON (other.kind, other.record) = (new.kind, new.record) AND other.seq <= before
      WHERE new.seq BETWEEN before + 1 AND before + added AND new.is_redaction
      UNION ALL
      SELECT new.seq, other.seq FROM events new, LATERAL (
        SELECT seq FROM events WHERE is_redaction AND record = new.record OFFSET 0) other
      WHERE new.seq BETWEEN before + 1 AND before + added
    LOOP
      SELECT redacted(line, (SELECT line FROM events WHERE seq = pair.redaction)) INTO blanked_line
      FROM events WHERE seq = pair.target;
      UPDATE events SET line = blanked_line WHERE seq = pair.target AND line <> blanked_line;
    END LOOP;
    PERFORM pg_notify({channel}, 'events');
  END IF;
  RETURN coalesce((SELECT seq || ':' || mark FROM events WHERE seq = before + added), '');
END $$;

-- The rows after a cursor, up to a count and a size. With none, one row still gives the total.
CREATE FUNCTION {schema}.after(known bigint, place text, most bigint, most_bytes bigint)
RETURNS TABLE (total bigint, next_place text, next_line text) LANGUAGE plpgsql STABLE {path} {by_index} AS $$
DECLARE
  start bigint := coalesce(nullif(split_part(place, ':', 1), ''), '0');
BEGIN
  PERFORM expect(known, place);
  RETURN QUERY
    SELECT last_seq, seq || ':' || mark, line FROM project LEFT JOIN (
      SELECT seq, mark, line, sum(octet_length(line)) OVER (ORDER BY seq) - coalesce(octet_length(line), 0) AS bytes
      FROM events WHERE seq > start AND seq <= start + most
    ) batch ON coalesce(bytes, 0) < most_bytes
    ORDER BY seq;
END $$;

-- Compare and set, all or nothing.
CREATE FUNCTION {schema}.claim(known bigint, place text, asker text, wanted json, ended text[], any_one boolean)
RETURNS json
LANGUAGE plpgsql SECURITY DEFINER {path} AS $$
DECLARE
  asked record;
  standing json;
  next_fence bigint;
  tasks text[] := ARRAY(SELECT one->>'task' FROM json_array_elements(wanted) AS one);
BEGIN
  PERFORM FROM project FOR UPDATE;
  PERFORM expect(known, place);
  PERFORM FROM claims WHERE task = ANY (tasks) OR token = ANY (ended) ORDER BY task FOR UPDATE;
  DELETE FROM claims WHERE token = ANY (ended);
  SELECT json_agg(json_build_array(task, c.token, holder, machine, store, fence, ms_until(expires)))
  INTO standing
  FROM claims c JOIN json_to_recordset(wanted) AS a (task text, token text, over_token text, take boolean) USING (task)
  WHERE coalesce(expires > clock_timestamp(), true)
    AND NOT (c.token = a.token AND store = asker)
    AND NOT (c.token IS NOT DISTINCT FROM over_token AND (take OR store = asker));
  IF any_one THEN
    SELECT json_build_array(one), ARRAY[one->>'task'] INTO wanted, tasks
    FROM json_array_elements(wanted) WITH ORDINALITY AS a (one, rank)
    WHERE one->>'task' NOT IN (SELECT held->>0 FROM json_array_elements(standing) AS held)
    ORDER BY rank LIMIT 1;
  END IF;
  IF standing IS NOT NULL AND (wanted IS NULL OR NOT any_one) THEN
    RETURN json_build_array('{}'::json, standing);
  END IF;
  FOR asked IN SELECT * FROM json_to_recordset(wanted)
    AS a (task text, token text, holder text, machine text, lease_ms bigint, over_fence bigint)
  LOOP
    -- The server's clock keeps fences rising when a restore has put the counter back.
    UPDATE project
    SET last_fence = greatest(last_fence + 1, asked.over_fence + 1, -ms_until('epoch'))
    RETURNING last_fence INTO next_fence;
    INSERT INTO claims AS old (task, token, holder, machine, store, fence, expires)
    VALUES (asked.task, asked.token, asked.holder, asked.machine, asker, next_fence, in_ms(asked.lease_ms))
    ON CONFLICT (task) DO UPDATE SET
      (token, holder, machine, store, expires) = (asked.token, asked.holder, asked.machine, asker, excluded.expires),
      fence = CASE WHEN (old.token, old.store) = (asked.token, asker) AND old.fence > asked.over_fence
        THEN old.fence ELSE next_fence END;
  END LOOP;
  RETURN json_build_array(
    (SELECT coalesce(json_object_agg(task, fence), '{}') FROM claims WHERE task = ANY (tasks)),
    coalesce(standing, '[]'::json));
END $$;

-- Gives a restored hub the claims that it once granted, unless it has granted later ones.
CREATE FUNCTION {schema}.reinstate(known bigint, held json) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER {path} AS $$
BEGIN
  PERFORM FROM project FOR UPDATE;
  PERFORM expect(known, '');
  INSERT INTO claims AS old (task, token, holder, machine, store, fence, expires)
  SELECT task, token, holder, machine, store, fence, in_ms(ms_left) FROM json_to_recordset(held)
    AS h (task text, token text, holder text, machine text, store text, fence bigint, ms_left bigint)
  ORDER BY task
  ON CONFLICT (task) DO UPDATE SET (token, holder, machine, store, fence, expires) =
    (excluded.token, excluded.holder, excluded.machine, excluded.store, excluded.fence, excluded.expires)
  WHERE old.fence < excluded.fence;
  UPDATE project SET last_fence = greatest(last_fence, (SELECT max(fence) FROM claims));
END $$;

CREATE FUNCTION {schema}.beat(
  known bigint, asker text, host text, tokens text[], leases bigint[], ended text[],
  names text[], stays bigint[], detail text[]
) RETURNS void LANGUAGE plpgsql SECURITY DEFINER {path} AS $$
DECLARE
  is_news boolean;
BEGIN
  PERFORM expect(known, '');
  INSERT INTO replicas (store, machine, role, seen) VALUES (asker, host, session_user, clock_timestamp())
  ON CONFLICT (store) DO UPDATE SET (machine, role, seen) = (host, excluded.role, excluded.seen);
  PERFORM FROM claims WHERE token = ANY (tokens || ended) ORDER BY task FOR UPDATE;
  DELETE FROM claims WHERE token = ANY (ended);
  UPDATE claims SET expires = in_ms(ms) FROM unnest(tokens, leases) AS renewed (token, ms)
  WHERE claims.token = renewed.token AND store = asker;
  is_news := ARRAY(SELECT name || details::text FROM agents WHERE store = asker ORDER BY 1)
    <> ARRAY(SELECT name || details FROM unnest(names, detail) AS a (name, details) ORDER BY 1);
  DELETE FROM agents WHERE store = asker AND name <> ALL (names);
  INSERT INTO agents (store, name, machine, details, expires)
  SELECT asker, name, host, details::json, in_ms(ms) FROM unnest(names, stays, detail) AS a (name, ms, details)
  ON CONFLICT (store, name) DO UPDATE SET (machine, details, expires) = (host, excluded.details, excluded.expires);
  -- Containers vanish without a word.
  DELETE FROM agents WHERE (store, name) IN (
    SELECT store, name FROM agents WHERE expires < now() - interval '1 day' FOR UPDATE SKIP LOCKED);
  DELETE FROM replicas WHERE store IN (
    SELECT store FROM replicas WHERE seen < now() - interval '30 days' FOR UPDATE SKIP LOCKED);
  IF is_news THEN
    PERFORM pg_notify({channel}, 'presence');
  END IF;
END $$;

CREATE FUNCTION {schema}.presence(known bigint) RETURNS json LANGUAGE plpgsql {path} AS $$
BEGIN
  PERFORM expect(known, '');
  RETURN json_build_array(
    (SELECT coalesce(json_agg(
      json_build_array(task, token, holder, machine, store, fence, ms_until(expires)) ORDER BY task), '[]')
    FROM claims),
    (SELECT coalesce(json_agg(
      json_build_array(name, ms_until(expires), details, store, machine) ORDER BY store, name), '[]')
    FROM agents));
END $$;

-- Rights go straight to a role, so an admin needs no right to make roles. They all come from the
-- project's owner, so any admin can take them away again.
CREATE FUNCTION {schema}.set_access(known bigint, who text, access text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER {path} AS $$
BEGIN
  PERFORM FROM project FOR UPDATE;
  PERFORM expect(known, '');
  IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = who) THEN
    RAISE 'no such role' USING ERRCODE = 'WP003';
  ELSIF who = current_user THEN
    RAISE 'the owner' USING ERRCODE = 'WP004';
  END IF;
  -- A restore without rights leaves every function open to all.
  REVOKE ALL ON FUNCTION send, claim, reinstate, beat, set_access FROM PUBLIC;
  EXECUTE format('REVOKE ALL ON SCHEMA {schema} FROM %1$I;
    REVOKE ALL ON ALL TABLES IN SCHEMA {schema} FROM %1$I;
    REVOKE ALL ON ALL FUNCTIONS IN SCHEMA {schema} FROM %1$I', who);
  IF access IN ('reader', 'writer', 'admin') THEN
    EXECUTE format('GRANT USAGE ON SCHEMA {schema} TO %1$I;
      GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO %1$I', who);
  END IF;
  IF access IN ('writer', 'admin') THEN
    EXECUTE format('GRANT EXECUTE ON FUNCTION {schema}.send, {schema}.claim, {schema}.reinstate, {schema}.beat TO %I', who);
  END IF;
  IF access = 'admin' THEN
    EXECUTE format('GRANT EXECUTE ON FUNCTION {schema}.set_access TO %1$I;
      GRANT UPDATE (line) ON {schema}.events TO %1$I;
      GRANT UPDATE (retention_days) ON {schema}.project TO %1$I', who);
  END IF;
END $$;

REVOKE ALL ON FUNCTION {schema}.send, {schema}.claim, {schema}.reinstate, {schema}.beat, {schema}.set_access FROM PUBLIC;

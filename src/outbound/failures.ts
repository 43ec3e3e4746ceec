// The dashboard imports this file too, so it imports nothing.

export interface Explanation {
  en: string;
  de: string;
}

const NETWORK_FAILURES = {
  blocked_address: {
    en: 'The target URL points to an address that is not public, so nothing was sent. Check that every A and AAAA record of the name is a public IP address.',
    de: 'Die Ziel-URL zeigt auf eine nicht öffentliche Adresse, deshalb wurde nichts gesendet. Prüfe, ob alle A- und AAAA-Einträge des Namens öffentliche IP-Adressen sind.',
  },
  dns_not_found: {
    en: 'The name in the target URL has no IP address. Check its spelling and that it has an A or AAAA record.',
    de: 'Zum Namen in der Ziel-URL gibt es keine IP-Adresse. Prüfe die Schreibweise und ob ein A- oder AAAA-Eintrag existiert.',
  },
  dns_timeout: {
    en: 'The DNS lookup for the target URL got no answer in time. Check that the name servers of your domain are running.',
    de: 'Die DNS-Abfrage für die Ziel-URL wurde nicht rechtzeitig beantwortet. Prüfe, ob die Nameserver deiner Domain laufen.',
  },
  dns_failed: {
    en: 'The DNS lookup for the target URL ended in an error. Check the name servers and the DNSSEC settings of your domain.',
    de: 'Die DNS-Abfrage für die Ziel-URL endete mit einem Fehler. Prüfe die Nameserver und die DNSSEC-Einstellungen deiner Domain.',
  },
  connection_refused: {
    en: 'Your server refused the connection. Check that it is running and listens on the port in the target URL.',
    de: 'Dein Server hat die Verbindung abgelehnt. Prüfe, ob er läuft und auf dem Port der Ziel-URL erreichbar ist.',
  },
  unreachable: {
    en: 'The address of your server could not be reached. Check that the DNS records are current and that the server is online.',
    de: 'Die Adresse deines Servers war nicht erreichbar. Prüfe, ob die DNS-Einträge aktuell sind und der Server online ist.',
  },
  connect_timeout: {
    en: 'Your server did not accept the connection in time. Check that it is online and that no firewall drops the requests.',
    de: 'Dein Server hat die Verbindung nicht rechtzeitig angenommen. Prüfe, ob er online ist und keine Firewall die Anfragen verwirft.',
  },
  response_timeout: {
    en: 'Your server did not respond in time. Answer with a 2xx status first and do slow work afterwards.',
    de: 'Dein Server hat nicht rechtzeitig geantwortet. Antworte zuerst mit einem 2xx-Status und erledige langsame Arbeit danach.',
  },
  connection_reset: {
    en: 'Your server closed the connection before it had responded. Look in its log for a crash, a restart or a size limit.',
    de: 'Dein Server hat die Verbindung beendet, bevor er geantwortet hat. Suche in seinem Log nach einem Absturz, einem Neustart oder einem Größenlimit.',
  },
  tls_expired: {
    en: 'The certificate of your server has expired. Renew it and reload the server.',
    de: 'Das Zertifikat deines Servers ist abgelaufen. Erneuere es und lade den Server neu.',
  },
  tls_not_yet_valid: {
    en: 'The certificate of your server is not valid yet. Check its start date.',
    de: 'Das Zertifikat deines Servers ist noch nicht gültig. Prüfe sein Startdatum.',
  },
  tls_wrong_name: {
    en: 'The certificate of your server was issued for another name. Use one that covers the name in the target URL.',
    de: 'Das Zertifikat deines Servers gilt für einen anderen Namen. Verwende eines, das den Namen in der Ziel-URL abdeckt.',
  },
  tls_self_signed: {
    en: 'The certificate of your server is self-signed. Use one from a public certificate authority.',
    de: 'Das Zertifikat deines Servers ist selbst signiert. Verwende eines von einer öffentlichen Zertifizierungsstelle.',
  },
  tls_incomplete_chain: {
    en: 'The certificate of your server could not be traced to a trusted authority. Usually the intermediate certificate is missing: have the server send the full chain.',
    de: 'Das Zertifikat deines Servers ließ sich keiner vertrauenswürdigen Stelle zuordnen. Meist fehlt das Zwischenzertifikat: Lass den Server die vollständige Kette senden.',
  },
  tls_untrusted: {
    en: 'The certificate of your server is not trusted. Use a server certificate from a public certificate authority.',
    de: 'Dem Zertifikat deines Servers wird nicht vertraut. Verwende ein Serverzertifikat von einer öffentlichen Zertifizierungsstelle.',
  },
  tls_client_certificate: {
    en: 'Your server demands a client certificate, and deliveries carry none. Turn that off for this URL and verify the signature instead.',
    de: 'Dein Server verlangt ein Client-Zertifikat, Zustellungen haben aber keines. Schalte das für diese URL ab und prüfe stattdessen die Signatur.',
  },
  tls_handshake_failed: {
    en: 'No encrypted connection could be set up. Check that the port serves https, with TLS 1.2 or later, for the name in the target URL.',
    de: 'Es kam keine verschlüsselte Verbindung zustande. Prüfe, ob der Port https mit TLS 1.2 oder neuer für den Namen in der Ziel-URL anbietet.',
  },
  tls_timeout: {
    en: 'Your server accepted the connection but did not finish the TLS handshake in time. Check that the port serves https and that the server is not overloaded.',
    de: 'Dein Server hat die Verbindung angenommen, den TLS-Handshake aber nicht rechtzeitig abgeschlossen. Prüfe, ob der Port https anbietet und der Server nicht überlastet ist.',
  },
  invalid_response: {
    en: 'The response of your server was not valid HTTP/1.1. Check its status line and headers, and that nothing is printed before them.',
    de: 'Die Antwort deines Servers war kein gültiges HTTP/1.1. Prüfe Statuszeile und Header und ob davor etwas ausgegeben wird.',
  },
  headers_too_large: {
    en: 'The response headers of your server were larger than 64 KiB. Send fewer or shorter headers and cookies.',
    de: 'Die Antwort-Header deines Servers waren größer als 64 KiB. Sende weniger oder kürzere Header und Cookies.',
  },
  unexpected_continue: {
    en: 'Your server sent “100 Continue” or “101 Switching Protocols” without being asked. It may have received the delivery; have it send the final status only.',
    de: 'Dein Server hat ungefragt „100 Continue“ oder „101 Switching Protocols“ gesendet. Die Zustellung kann angekommen sein; lass ihn nur den endgültigen Status senden.',
  },
  proxy_unreachable: {
    en: 'The outbound proxy of this service could not be reached. Your server is not at fault: tell the operator, then retry.',
    de: 'Der ausgehende Proxy dieses Dienstes war nicht erreichbar. Es liegt nicht an deinem Server: Informiere den Betreiber und versuche es dann erneut.',
  },
  proxy_refused: {
    en: 'The outbound proxy of this service refused the connection. Ask the operator to check its credentials and whether it allows your address and port.',
    de: 'Der ausgehende Proxy dieses Dienstes hat die Verbindung abgelehnt. Bitte den Betreiber, die Zugangsdaten zu prüfen und ob deine Adresse und dein Port erlaubt sind.',
  },
  invalid_request: {
    en: 'No valid request could be built, so nothing was sent. Check the target URL and the custom headers of the webhook.',
    de: 'Es ließ sich keine gültige Anfrage bilden, deshalb wurde nichts gesendet. Prüfe die Ziel-URL und die eigenen Header des Webhooks.',
  },
  sender_error: {
    en: 'This service could not send the request. Your server is not at fault: retry, and tell the operator if it happens again.',
    de: 'Dieser Dienst konnte die Anfrage nicht senden. Es liegt nicht an deinem Server: Versuche es erneut und informiere den Betreiber, falls es wieder passiert.',
  },
} satisfies Record<string, Explanation>;

/** Why an exchange ended without a response. */
export type NetworkFailure = keyof typeof NETWORK_FAILURES;

/** Why a delivery failed. The codes are stored in the log, so none may be renamed. */
export type FailureCode =
  | NetworkFailure
  | 'redirect'
  | 'client_error'
  | 'server_error'
  | 'unexpected_status'
  | 'no_turn'
  | 'webhook_disabled'
  | 'webhook_deleted'
  | 'workspace_closed'
  | 'payload_erased';

export const FAILURES: Record<FailureCode, Explanation> = {
  ...NETWORK_FAILURES,
  redirect: {
    en: 'Your server answered with a redirect (3xx), which is never followed. Enter the final address as the target URL; often only “www” or a trailing slash differs.',
    de: 'Dein Server hat mit einer Weiterleitung (3xx) geantwortet, der nie gefolgt wird. Trage die endgültige Adresse als Ziel-URL ein; oft unterscheidet sich nur „www“ oder ein Schrägstrich am Ende.',
  },
  client_error: {
    en: 'Your server rejected the delivery (4xx). Check the path, that it accepts POST, and that it uses the current signing secret.',
    de: 'Dein Server hat die Zustellung abgelehnt (4xx). Prüfe den Pfad, ob er POST annimmt und ob er das aktuelle Signing-Secret verwendet.',
  },
  server_error: {
    en: 'Your server reported an error (5xx). Look in its log for the cause, then retry.',
    de: 'Dein Server hat einen Fehler gemeldet (5xx). Suche in seinem Log nach der Ursache und versuche es dann erneut.',
  },
  unexpected_status: {
    en: 'Your server answered with a status that HTTP does not define. Answer with a 2xx status to confirm a delivery.',
    de: 'Dein Server hat mit einem Status geantwortet, den HTTP nicht kennt. Bestätige eine Zustellung mit einem 2xx-Status.',
  },
  no_turn: {
    en: 'The time that all webhooks of an event share ran out before this one had its turn, so nothing was sent. Check that your server responds quickly, then retry.',
    de: 'Die gemeinsame Zeit aller Webhooks eines Events lief ab, bevor dieser an der Reihe war, deshalb wurde nichts gesendet. Prüfe, ob dein Server zügig antwortet, und versuche es dann erneut.',
  },
  webhook_disabled: {
    en: 'The webhook was disabled before this delivery went out. Enable it, then retry.',
    de: 'Der Webhook wurde deaktiviert, bevor diese Zustellung gesendet wurde. Aktiviere ihn und versuche es dann erneut.',
  },
  webhook_deleted: {
    en: 'The webhook was deleted before this delivery went out. If you have restored it, you can retry.',
    de: 'Der Webhook wurde gelöscht, bevor diese Zustellung gesendet wurde. Wenn du ihn wiederhergestellt hast, kannst du es erneut versuchen.',
  },
  workspace_closed: {
    en: 'The workspace was closed before this delivery went out. It can no longer be sent.',
    de: 'Der Workspace wurde geschlossen, bevor diese Zustellung gesendet wurde. Sie kann nicht mehr gesendet werden.',
  },
  payload_erased: {
    en: 'The data of this event was erased before this delivery went out. It can no longer be sent.',
    de: 'Die Daten dieses Events wurden gelöscht, bevor diese Zustellung gesendet wurde. Sie kann nicht mehr gesendet werden.',
  },
};

/** Why a URL cannot be saved. */
export type UrlRefusal =
  | 'url_too_long'
  | 'url_invalid'
  | 'url_stray_character'
  | 'url_not_https'
  | 'url_has_credentials'
  | 'url_internal_name'
  | 'url_private_address'
  | 'url_name_not_found'
  | 'url_lookup_failed';

export const URL_REFUSALS: Record<UrlRefusal, Explanation> = {
  url_too_long: {
    en: 'The URL is longer than 2048 characters. Shorten its path or query.',
    de: 'Die URL ist länger als 2048 Zeichen. Kürze den Pfad oder die Parameter.',
  },
  url_invalid: {
    en: 'This is not a valid URL. Enter a full address such as https://example.com/webhooks.',
    de: 'Das ist keine gültige URL. Gib eine vollständige Adresse wie https://example.com/webhooks ein.',
  },
  url_stray_character: {
    en: 'The URL contains a space, a line break, a backslash or an invisible character. Remove it, or write a space as %20.',
    de: 'Die URL enthält ein Leerzeichen, einen Zeilenumbruch, einen Backslash oder ein unsichtbares Zeichen. Entferne es oder schreibe ein Leerzeichen als %20.',
  },
  url_not_https: {
    en: 'The URL must start with https://. Deliveries are only sent encrypted.',
    de: 'Die URL muss mit https:// beginnen. Zustellungen werden nur verschlüsselt gesendet.',
  },
  url_has_credentials: {
    en: 'The URL must not contain a user name or password. Verify the signature instead, or add an Authorization header.',
    de: 'Die URL darf keinen Benutzernamen und kein Passwort enthalten. Prüfe stattdessen die Signatur oder füge einen Authorization-Header hinzu.',
  },
  url_internal_name: {
    en: 'Internal names such as localhost, .local, .internal or .lan are not allowed. Use the public name of your server.',
    de: 'Interne Namen wie localhost, .local, .internal oder .lan sind nicht erlaubt. Verwende den öffentlichen Namen deines Servers.',
  },
  url_private_address: {
    en: 'The URL points to an IP address that is not public. Use a name whose A and AAAA records are all public addresses.',
    de: 'Die URL zeigt auf eine nicht öffentliche IP-Adresse. Verwende einen Namen, dessen A- und AAAA-Einträge alle öffentlich sind.',
  },
  url_name_not_found: NETWORK_FAILURES.dns_not_found,
  url_lookup_failed: {
    en: 'The name in the URL could not be looked up just now. Check the name servers of your domain and try again.',
    de: 'Der Name in der URL ließ sich gerade nicht auflösen. Prüfe die Nameserver deiner Domain und versuche es erneut.',
  },
};

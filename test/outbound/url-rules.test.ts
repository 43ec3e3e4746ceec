import fc from 'fast-check';
import { URL_REFUSALS } from '../../src/outbound/failures.js';
import { parseTargetUrl } from '../../src/outbound/url-rules.js';

const seeded = { seed: 2048, numRuns: 500 };

describe('a target URL', () => {
  test.each([
    ['https://my_app.example.com/h', { host: 'my_app.example.com', port: 443, path: '/h' }],
    ['https://bücher.example.com/h', { host: 'xn--bcher-kva.example.com' }],
    ['https://example.com./h', { host: 'example.com' }],
    ['https://lan.example.com/h', { host: 'lan.example.com' }],
    ['https://example.milan/h', { host: 'example.milan' }],
    ['HTTPS://Example.COM:8443', { host: 'example.com', port: 8443, path: '/' }],
    ['https://example.com/ä?to=a@b.c#part', { path: '/%C3%A4?to=a@b.c' }],
    ['https://[2606:4700::1]/h', { host: '2606:4700::1' }],
    ['https://2130706433/h', { host: '127.0.0.1' }],
  ])('%s is understood', (url, target) => {
    expect(parseTargetUrl(url)).toMatchObject(target);
  });

  test('may have up to 2048 characters', () => {
    expect(parseTargetUrl('https://example.com/'.padEnd(2048, 'a'))).toMatchObject({ host: 'example.com' });
    expect(parseTargetUrl('https://example.com/'.padEnd(2049, 'a'))).toBe('url_too_long');
  });

  test.each([
    'localhost',
    'localhost.',
    'a.localhost',
    'NAS.LAN.',
    'db.internal.',
    'printer。local',
    'printer.ｌｏｃａｌ',
    'printer%2Elocal',
    'router.home.arpa',
    'localhost.localdomain',
    'intranet',
  ])('may not have the internal name %s', (host) => {
    expect(parseTargetUrl(`https://${host}/h`)).toBe('url_internal_name');
  });

  test.each([
    ['http://example.com/h', 'url_not_https'],
    ['ftp://example.com/h', 'url_not_https'],
    ['https://user:password@example.com/h', 'url_has_credentials'],
    ['https://@example.com/h', 'url_has_credentials'],
    ['https://exam\tple.com/h', 'url_stray_character'],
    ['https://exam\u200bple.com/h', 'url_stray_character'],
    ['https://example.com/a b', 'url_stray_character'],
    ['https://example.com/h\r\nX: y', 'url_stray_character'],
    ['https://example.com\\@example.org/', 'url_stray_character'],
    ['', 'url_invalid'],
    ['example.com/h', 'url_invalid'],
    ['https:example.com', 'url_invalid'],
    ['https:///example.com', 'url_invalid'],
    ['https://example.com:0/', 'url_invalid'],
    ['https://example.com:65536/', 'url_invalid'],
    ['https://a.local../', 'url_invalid'],
    ['https://*.example.com/', 'url_invalid'],
    [`https://${'a'.repeat(64)}.example.com/`, 'url_invalid'],
    [`https://${'a.'.repeat(126)}com/`, 'url_invalid'],
  ])('%j is refused as %s', (url, refusal) => {
    expect(parseTargetUrl(url)).toBe(refusal);
  });

  test('of any text is refused with a reason, or is https with no credentials and a path that is safe to send', () => {
    const pieces = fc.constantFrom(...'a b.com . / \\ @ : ? # % %2e [ ] ::1 8 0x7f ü 。 \t \n \0'.split(' '));
    const nearMiss = fc.array(pieces, { maxLength: 8 }).map((parts) => `https://a.b${parts.join('')}`);
    fc.assert(
      fc.property(
        fc.oneof(fc.string({ unit: 'binary' }), fc.webUrl({ withQueryParameters: true }), nearMiss),
        (url) => {
          const target = parseTargetUrl(url);
          if (typeof target === 'string') return expect(URL_REFUSALS).toHaveProperty(target);
          expect(target).toMatchObject({ secure: true, authorization: undefined, origin: new URL(url).origin });
          expect(target.path).toMatch(/^\/[!-~]*$/);
        },
      ),
      seeded,
    );
  });

  test('under an internal ending is refused however it is spelled', () => {
    const ending = fc.mixedCase(fc.constantFrom('local', 'internal', 'lan', 'localhost', 'home.arpa'));
    const dot = fc.constantFrom('.', '。', '．', '%2e');
    fc.assert(
      fc.property(fc.stringMatching(/^[a-z]{1,12}$/), dot, ending, fc.option(dot), (name, dot, ending, last) => {
        expect(parseTargetUrl(`https://${name}${dot}${ending}${last ?? ''}:8443/h`)).toBe('url_internal_name');
      }),
      seeded,
    );
  });
});

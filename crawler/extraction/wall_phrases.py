"""What walls and error pages say, in lower case, in the languages that most news is written in."""

import re

CONSENT_TOPIC = re.compile(
    r"cookie|consent|einwillig|tracking|toestemming|samtyk|samtyck|çerez|eväste|ciasteczk|sütik|slapuk"
    r"|kolačić|piškot|куки|бисквитк|クッキー|쿠키|คุกกี้|ملفات تعريف الارتباط|עוגיות|कुकी"
)
CONSENT = re.compile(
    r"\b(?:we|wir|nous|wij|vi|noi|nosotros|nós|my|мы)(?: \w+){1,2} (?:our|unsere|nos|onze|våra|våre|vores"
    r"|nostri|nuestros|nossos|nasi|naši|наши) (?:\d+ )?(?:partn|parten|socios|parceiros|партн)"
    r"|\b(?:we (?:also )?use|(?:site|website) uses|wir (?:verwenden|nutzen|setzen)|(?:verwenden|nutzen"
    r"|setzen) wir|webse?ite (?:verwendet|nutzt)|utilisons|site utilise|utilizamos|usamos|(?:sitio|web"
    r"|site) (?:utiliza|usa)|utilizziamo|usiamo|sito utilizza|gebruiken|maken gebruik|vi (?:använder|bruker"
    r"|bruger)|używamy|wykorzystujemy|korzystamy|používáme|používame|folosim|χρησιμοποιούμε|используем"
    r"|використовуємо|kami menggunakan|chúng tôi sử dụng)\b[^.]{0,60}(?:cookie|ciasteczk|куки|tracking)"
    r"|käytämme eväste|çerez\w* kullan(?:ıyoruz|maktayız|ılmaktadır)|sütiket használ|نستخدم ملفات"
    r"|(?:cookie|クッキー)[^。]{0,12}を(?:使用|利用)し(?:てい)?ます|쿠키를 사용합니다"
    r"|(?:我们|我們|本网站|本網站)使用 ?cookie|accept all|reject all|before you continue|value your privacy"
    r"|your privacy choices|manage (?:your )?(?:cookie|consent|privacy)"
    r"|(?:withdraw|change) your (?:consent|choice)|store and/or access information|alle akzeptieren"
    r"|(?:akzeptieren|zustimmen) und weiter|bevor sie (?:fortfahren|zu)"
    r"|mit werbung (?:und tracking|weiterlesen|lesen)|ihre (?:einwilligung|zustimmung) jederzeit"
    r"|tout accepter|avant de continuer|continuer sans accepter|aceptar tod[oa]|antes de continuar"
    r"|accetta tutt|prima di continuare|aceitar t[ou]d|alles accepteren|godkänn alla|godta alle"
    r"|accepter alle|hyväksy kaikki|akceptuj wszystk|přijmout vše|принять все|tümünü kabul"
)

CHALLENGE_TOPIC = re.compile(r"captcha|\b(?:ro)?bots?\b|cloudflare|turnstile|human|ad.?block|javascript")
CHALLENGE = re.compile(
    r"^(?:just a moment|one moment,? please|(?:nur )?einen moment|un instant|u[nm] momento"
    r"|attention required|security check|access denied|zugriff verweigert|accès refusé|acceso denegado"
    r"|too many requests|request (?:rejected|blocked))\W*$"
    r"|checking (?:your browser|if the site|the site connection)"
    r"|(?:verif\w+|confirm|prove|sure) (?:that )?you(?: are|'re) (?:a |not a )?(?:human|(?:ro)?bot)"
    r"|are you (?:a )?(?:human|robot)|human verification|bot verification|pardon our interruption"
    r"|you (?:were|are) a bot|unusual (?:limits|activity) from your|you have been blocked"
    r"|access to this page has been denied|requested url was rejected|request unsuccessful"
    r"|enable (?:javascript|js) and (?:cookies|disable)|press (?:&|and) hold|security of your connection"
    r"|protect itself from online attacks|complete the captcha|403 forbidden|ddos-guard"
    r"|your request is being verified|not available in your (?:country|region|area)"
    r"|dass sie (?:ein mensch|kein (?:ro)?bot)|vous (?:êtes (?:un |bien un )?humain|n'êtes pas un robot)"
    r"|(?:eres|usted es|você é) (?:un |um )?(?:ser )?humano|(?:no eres|não é) u[nm] rob"
    r"|sei un (?:essere )?umano|non sei un robot|geen robot bent|een mens bent|nie jesteś robotem"
    r"|jesteś człowiekiem|robot olmadığınızı|insan olduğunuzu|вы не робот|что вы человек|проверка браузера"
    r"|^доступ (?:запрещ|огранич)|ви не робот|ロボットではない|人間であること|人机验证|安全验证|您是真人"
    r"|로봇이 아닙|사람인지 확인|لست روبوت"
)
# Only challenge pages load these. Ordinary pages have the vendors' other scripts.
CHALLENGE_MARKUP = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|Incapsula incident"
    rb"|awsWafCookieDomainList|sgcaptcha|anubis_challenge|sucuri_cloudproxy_js|check\.ddos-guard|bm-verify"
)

PARKED_TOPIC = re.compile(r"domain|domein|domin[ií]o|домен|域名|ドメイン")
PARKED = re.compile(
    r"(?:this domain(?: name)?|the domain(?: name)? \S+|\w\.[a-z]{2,10}) (?:is|may be|might be) (?:now "
    r"|available )?for sale|(?:buy|purchase|get|about) this domain"
    r"|^domain (?:name )?(?:is )?(?:for sale|parked|expired)|parked (?:free|domain)|this (?:domain(?: name)?"
    r"|web ?page|website) (?:is (?:parked|for sale)|has expired|(?:was|has been) (?:recently )?(?:registered"
    r"|seized|suspended))|(?:this )?account has been suspended\W*$|sedo domain parking"
    r"|future home of something|(?:diese|die) domain (?:\S+ )?(?:steht zum verkauf|kaufen|können sie kaufen"
    r"|ist (?:geparkt|zu verkaufen))|ce (?:nom de )?domaine est (?:à vendre|en vente)|acheter ce domaine"
    r"|este dom[ií]nio (?:está|puede estar) (?:en venta|a la venta|à venda)|comprar este dom[ií]nio"
    r"|questo dominio è in vendita|d(?:it|eze) domein(?:naam)? (?:is|staat) te koop"
    r"|domena (?:\S+ )?(?:jest )?na sprzedaż|doména je na prodej|alan adı satılık"
    r"|домен (?:\S+ )?(?:прода[её]тся|припаркован)|купить этот домен|срок регистрации домена ист"
    r"|域名(?:正在|可以)?(?:出售|转让)|このドメインは.{0,12}(?:販売|売り|期限)"
)
PARKED_MARKUP = re.compile(
    rb"sedoparking\.com|parkingcrew\.net|bodis(?:cdn)?\.com|parklogic\.com|parking-lander"
    rb"|adsense/domains/caf\.js|data-adblockkey|window\.park ?=|href ?= ?[\"']/lander|hugedomains\.com/"
    rb"|afternic\.com/forsale"
)

OUTAGE_TOPIC = re.compile(r"maintenance|outage|unavailable|database")
OUTAGE = re.compile(
    r"site is (?:currently |temporarily )?(?:down for|under|undergoing) (?:scheduled )?maintenance"
    r"|^\W*(?:(?:down for|under|site) maintenance|maintenance(?: mode)?|too many requests)\W*$"
    r"|unavailable for scheduled maintenance|error establishing a database connection"
    r"|^\W*(?:503 )?service (?:temporarily )?unavailable"
    r"|^\W*we(?:'ll| will) be (?:right )?back(?: soon| shortly)?\W*$"
    r"|wartungsmodus|site en maintenance|sitio en mantenimiento|sito in manutenzione"
)
MISSING_TOPIC = re.compile(r"404|link rot|(?:dead|broken) links?")
MISSING = re.compile(
    r"^\W*(?:404|410|not found|error(?: ?page)?|nothing (?:was )?found)\W*$"
    r"|(?:error|erreur|erro|errore|fehler|ошибка|błąd)\W{1,3}404"
    r"|404\W{1,3}(?:error|not found|page|file|fehler)"
    r"|(?:page|article|story|post|file|content) not (?:found|available)|\b(?:page|article|story|post|content"
    r"|url)\b(?: you[^.]{0,40}| requested)? (?:(?:can ?not|can't|could ?n[o']t) be found|was ?n[o']t found"
    r"|does ?n[o']t exist|no longer exists|is (?:no longer |not |un)available|(?:has|may have"
    r"|might have) (?:been (?:re)?moved|been deleted|expired))|(?:can ?not|can't|could ?n[o']t"
    r"|unable to) (?:seem to )?find (?:th(?:e|at|is) (?:page|article|story)|what you)|nothing was found at"
    r"|(?:seite|artikel|beitrag|inhalt)[^.]{0,40}(?:nicht (?:mehr )?(?:gefunden|verfügbar)"
    r"|existiert (?:leider )?nicht)"
    r"|(?:page|article)[^.]{0,40}(?:introuvable|non trouvée|n'existe (?:pas|plus)|n'est plus disponible)"
    r"|(?:p[aá]gina|artículo|noticia)[^.]{0,40}(?:(?:no|não) (?:foi |se |ha |sido )*(?:encontrad|existe"
    r"|está dispon)|non (?:è stata )?trovata|non esiste|niet gevonden|bestaat niet|nu a fost găsită)"
    r"|sid(?:an|en) (?:\w+ )?(?:hittades inte|kunde inte hittas|finns inte|ble ikke funnet|finnes ikke"
    r"|blev ikke fundet|findes ikke)|sivua ei löy|nie znaleziono strony"
    r"|strona nie (?:istnieje|została znaleziona)|stránka (?:nenalezena|nebyla nalezena|neexistuje)"
    r"|oldal nem található|sayfa bulunamadı|страниц[аы] (?:не найдена|не существует)|сторінк[ау] не знайден"
    r"|σελίδα δεν βρέθηκε|halaman tidak ditemukan|không tìm thấy trang|(?:ページ|記事)[がは]見つかりません"
    r"|(?:页面|頁面|文章)(?:不存在|未找到)|找不到.{0,3}(?:页面|網頁|网页)|페이지를 찾을 수 없"
    r"|الصفحة غير موجودة|صفحه (?:مورد نظر )?(?:یافت|پیدا) نشد|הדף לא נמצא|पेज नहीं मिला|ไม่พบหน้า"
)

PAYWALL = re.compile(
    r"(?:subscribe|subscription|(?:sign|log) ?(?:in|up)|register|member|account)[^.]{0,50} to (?:continue"
    r"|keep|finish) reading|(?:subscribe|(?:sign|log) ?(?:in|up)|register)[^.]{0,30} to (?:read|unlock"
    r"|access|view) (?:the|this) (?:full|rest|article|story)|to (?:continue reading|keep reading"
    r"|read the (?:full|rest))[^.]{0,50}(?:subscri|(?:sign|log) ?in|register)"
    r"|(?:continue|keep) reading (?:with|by) (?:a|subscri)|subscribe to continue"
    r"|already a (?:paid )?(?:subscriber|member)\?|this (?:\w+ )?(?:article|story|post|content) is (?:only "
    r"|exclusively )?(?:for|reserved|available (?:only )?(?:to|for)|exclusive to)[^.]{0,25}(?:subscriber"
    r"|member)|you(?:'ve| have) (?:reached|read) (?:all )?your[^.]{0,30}(?:limit|free articles)"
    r"|unlock this (?:article|story)|weiterlesen mit"
    r"|(?:abonn|anmelden|registrier)[^.]{0,40}weiter(?:zu)?lesen|um (?:\w+ ){0,2}weiterzulesen"
    r"|(?:nur|exklusiv) für abonnent|(?:bereits|schon) (?:ein )?(?:digital-?)?abo(?:nnent\w*)?\?"
    r"|réservée? (?:aux|à nos) abonnés|il vous reste \d+[\d,.]* ?% de|déjà abonné|pour lire la suite"
    r"|(?:exclusivo|solo|sólo) para (?:suscriptores|assinantes)"
    r"|para (?:seguir leyendo|continuar (?:leyendo|lendo|a ler))|ya eres suscriptor|já é assinante"
    r"|riservato agli abbonati|per continuare a leggere|(?:alleen|exclusief) voor abonnees"
    r"|om verder te lezen|(?:redan|allerede) (?:prenumerant|abonnent)"
    r"|(?:kun|endast) f[oö]r (?:abonnenter|prenumeranter)|vain tilaajille"
    r"|tylko dla (?:prenumeratorów|subskrybentów)|(?:pouze|jen) pro předplatitele|только (?:для )?подписчик"
    r"|(?:有料)?会員限定(?:記事)?です|有料記事です|续?订阅后(?:继续)?阅读|유료 ?회원 ?전용|للمشتركين فقط"
)

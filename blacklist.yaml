# The sites that newssift crawls and learns from. Edit this file, or use `newssift blacklist`.
# It is read afresh at each run, and stored articles follow their site's new label.
#
# This starter list rests on other people's ratings, some of them years old. It has not been crawled
# from here: `newssift blacklist check --probe` shows which sites answer you. Make it your own.
#
# An entry is a domain or a URL, or `site:` with any of these keys:
#
#   - site: paper.example/sponsored
#     only: true                                # this part of the site, not all of it
#     note: why it is listed, and by whom
#     crawl: false                              # labelled, but not visited
#     also: [paper-news.example]                # other domains of the same outlet
#     feeds: [https://feeds.example/world.xml]  # feeds or sitemaps, on any host

# Crawled, scored, and learned from as fake. At least two of these raters agree on each site:
#   OpenSources  its tags of 2017 (BigMcLargeHuge/opensources)
#   MBFC         Media Bias/Fact Check's factual rating, as Iffy+ or CRED-1 (aloth/cred-1) gives it
#   Wikipedia    its editors' rating of the source, as idiap/News-Media-Reliability gives it
#   NewsGuard    its score out of 100, from the same set
fake:
  # Politics, from the right
  - site: thegatewaypundit.com
    note: OpenSources conspiracy, unreliable; MBFC very low; NewsGuard 20
  - site: wnd.com
    note: OpenSources unreliable; MBFC low; Wikipedia unreliable
  - site: thefederalistpapers.org
    note: OpenSources conspiracy; MBFC low
  - site: thepoliticalinsider.com
    note: OpenSources conspiracy, unreliable; MBFC low
  - site: clashdaily.com
    note: OpenSources fake, conspiracy; MBFC low
  - site: canadafreepress.com
    note: OpenSources conspiracy; MBFC low

  # Politics, from the left or against the establishment
  - site: occupydemocrats.com
    note: OpenSources unreliable; MBFC low; Wikipedia unreliable
  - site: thefreethoughtproject.com
    note: OpenSources unreliable, conspiracy; MBFC low
  - site: trueactivist.com
    note: OpenSources unreliable; MBFC low
  - site: activistpost.com
    note: OpenSources conspiracy; MBFC low
  - site: globalresearch.ca
    note: OpenSources conspiracy; MBFC low; Wikipedia unreliable

  # World affairs
  - site: rt.com
    note: MBFC very low; NewsGuard 32.5
  - site: pravdareport.com
    note: OpenSources rumor, conspiracy; MBFC very low
  - site: theduran.com
    note: OpenSources unreliable; MBFC low; NewsGuard 17.5
  - site: swarajyamag.com
    note: MBFC low; Wikipedia unreliable
  - site: thetruthseeker.co.uk
    note: OpenSources fake, conspiracy, junksci; MBFC low

  # Health and science
  - site: naturalnews.com
    note: OpenSources junksci, conspiracy; MBFC very low; NewsGuard 12.5
  - site: healthimpactnews.com
    note: OpenSources junksci; MBFC very low
  - site: greenmedinfo.com
    note: OpenSources junksci; MBFC low
  - site: thetruthaboutcancer.com
    note: OpenSources junksci; MBFC low
  - site: geoengineeringwatch.org
    note: OpenSources junksci, conspiracy; MBFC low
  - site: wakingtimes.com
    note: OpenSources junksci; MBFC low

  # Money, crime, celebrities and religion
  - site: zerohedge.com
    note: OpenSources conspiracy; MBFC low; Wikipedia unreliable
  - site: breaking911.com
    note: OpenSources unreliable; MBFC very low
  - site: nationalenquirer.com
    note: MBFC low; Wikipedia unreliable
  - site: vigilantcitizen.com
    note: OpenSources fake, conspiracy; MBFC low
  - site: lifesitenews.com
    note: MBFC low; Wikipedia unreliable
  - site: nowtheendbegins.com
    note: OpenSources conspiracy; MBFC low

  # Conspiracies of every kind
  - site: infowars.com
    note: OpenSources conspiracy; MBFC very low; NewsGuard 25
  - site: beforeitsnews.com
    note: OpenSources fake, conspiracy, rumor; MBFC low

# Crawled, scored, and learned from as reputable. idiap/News-Media-Reliability calls each one reliable,
# and Lin et al. 2023 (hauselin/domain-quality-ratings) give each more than 0.7 out of 1.
reputable:
  # United States: general news
  - apnews.com
  - upi.com
  - npr.org
  - cbsnews.com

  # United States: politics, from left to right
  - propublica.org
  - texastribune.org
  - thehill.com
  - rollcall.com
  - reason.com
  - deseret.com

  # Europe
  - site: bbc.com/news
    also: [bbc.co.uk]
  - theguardian.com
  - rte.ie
  - dw.com/en/
  - france24.com/en/

  # Canada, Australia, Asia, Africa and the Middle East
  - cbc.ca/news
  - globalnews.ca
  - abc.net.au/news
  - channelnewsasia.com
  - indianexpress.com
  - taipeitimes.com
  - dailymaverick.co.za
  - timesofisrael.com

  # Health, science and technology
  - medicalnewstoday.com
  - smithsonianmag.com
  - grist.org
  - arstechnica.com

  # Money, entertainment and religion
  - cnbc.com
  - variety.com
  - religionnews.com

# Crawled and scored, never learned from. `newssift blacklist suggest` ranks these, and proposes more.
watch:

# All optional. To change one, remove its `#`.
settings:
  # contact: you@company.example  # tells publishers who is crawling; none by default
  # model: naive-bayes            # or transformer, logistic, sgd, grammar, embedding, ensemble
  # transformer: FacebookAI/roberta-base  # the pretrained model of that kind, or a folder with it
  # reputable_called_fake: 5%     # the share of reputable articles that may get the verdict `fake`
  # fake_called_reputable: 5%     # and the reverse
  # model_may_drop: false         # whether a high risk alone drops an unlabelled site's article
  # train_on_opted_out: false     # whether to learn from publishers who reserve text mining
  # articles_per_site: 300        # in one run
  # backlog_days: 90              # how far back to go
  # run_minutes: 50               # the longest a run may take
  # warc_folder: archive          # keeps the fetched pages as WARC files; none by default

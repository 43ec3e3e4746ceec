import { CircleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { Translation } from 'react-i18next';
import { BASE } from '../api/client';
import { Empty } from '../ui/states';

/** Stands in for a page that failed to render, which React would otherwise leave blank. */
export class LastResort extends Component<{ children: ReactNode }, { failed: boolean }> {
  state = { failed: false };

  static getDerivedStateFromError = () => ({ failed: true });

  render() {
    if (!this.state.failed) return this.props.children;
    return (
      <Translation>
        {(t) => (
          <Empty icon={CircleAlert} title={t('common.loadFailed')}>
            <a className="button" href={`${BASE}/`}>
              {t('common.tryAgain')}
            </a>
          </Empty>
        )}
      </Translation>
    );
  }
}
